#set page(paper: "a4", margin: 2.3cm, footer: context if counter(page).final().first() > 1 {
  align(center, counter(page).display())
})
#set text(size: 11pt, ligatures: false)
#show heading: set block(above: 1.3em, below: 0.8em)
#show "\t": h(2em)
// Or it would run off the page.
#show regex("[!-~]{60,}"): word => word.text.clusters().map(box).join(h(0pt, weak: true))

#let styles = (strong: strong, em: emph, s: strike, code_inline: text.with(font: "DejaVu Sans Mono", size: 0.85em))
#let shown(runs) = for run in runs { run.styles.fold([#run.text], (body, name) => styles.at(name)(body)) }

#for each in json(bytes(sys.inputs.data)) {
  if each.kind == "heading" {
    heading(level: each.level, shown(each.runs))
  } else if each.kind == "table" {
    let count = each.rows.first().len()
    let cells = text(size: calc.min(11pt, 90pt / count), table(
      columns: count,
      inset: 0.45em,
      stroke: 0.5pt + gray,
      table.header(..each.rows.first().map(cell => strong([#shown(cell)]))),
      ..each.rows.slice(1).join(default: ()).map(cell => [#shown(cell)]),
    ))
    if count > 7 { page(flipped: true, cells) } else { cells }
  } else if each.kind == "code" {
    block(fill: luma(245), inset: 8pt, width: 100%, raw(each.runs.first().text, block: true))
  } else if each.kind == "rule" {
    line(length: 100%, stroke: 0.5pt + gray)
  } else if each.level > 0 {
    block(spacing: 0.8em, grid(columns: (1.6em * each.level, 1fr), align(right)[#each.marker#h(0.5em)], [#shown(each.runs)]))
  } else if each.kind == "quote" {
    quote(block: true, emph([#shown(each.runs)]))
  } else {
    par([#shown(each.runs)])
  }
}
