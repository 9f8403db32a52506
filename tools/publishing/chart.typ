#let (kind, title, labels, series, ticks) = json(bytes(sys.inputs.data))
#let (width, height) = (17cm, 9cm)
#let colours = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00").map(rgb)
#set page(width: auto, height: auto, margin: 0.8cm, fill: white)
#set text(font: ("Helvetica Neue", "DejaVu Sans", "Libertinus Serif"), size: 9pt)

#let slot = width / labels.len()
#let y(value) = height * (ticks.last().first() - value) / (ticks.last().first() - ticks.first().first())
#let at(x, y, body) = place(top + left, dx: x, dy: y, body)

#let axis = box(width: 0.6em * calc.max(..ticks.map(each => each.last().len())) + 1em, height: height, {
  for (value, name) in ticks { place(top + right, dx: -0.5em, dy: y(value) - 0.35em, name) }
})

#let plot = box(width: width, height: height, {
  for (value, _) in ticks { at(0pt, y(value), line(length: width, stroke: 0.5pt + if value == 0 { black } else { luma(220) })) }
  for (number, (_, values)) in series.enumerate() {
    let (colour, bar) = (colours.at(number), 0.8 * slot / series.len())
    for (index, value) in values.enumerate().filter(each => each.last() != none) {
      let (x, before) = (slot * (index + 0.5), if index > 0 { values.at(index - 1) })
      if kind == "bar" {
        at(x - 0.4 * slot + number * bar, y(calc.max(value, 0)), rect(width: bar, height: calc.abs(y(value) - y(0)), fill: colour))
      } else {
        at(x - 2pt, y(value) - 2pt, circle(radius: 2pt, fill: colour))
        if before != none { at(0pt, 0pt, line(start: (x - slot, y(before)), end: (x, y(value)), stroke: 1.5pt + colour)) }
      }
    }
  }
})

// Labels that don't fit side by side are turned, and thinned out.
#let names = context {
  let are_turned = labels.any(each => measure(each).width > slot - 4pt)
  let every = if are_turned { calc.ceil(11pt / slot) } else { 1 }
  grid(columns: (slot,) * labels.len(), align: center, ..labels.enumerate().map(((index, name)) => {
    if calc.rem(index, every) != 0 [] else if are_turned { rotate(-90deg, reflow: true, box(width: measure(name).width, name)) } else { name }
  }))
}

#let legend = if series.len() > 1 {
  for (number, (name, _)) in series.enumerate() [#box(square(size: 0.7em, fill: colours.at(number))) #name #h(1.5em)]
}

#grid(columns: (auto, width), row-gutter: 0.9em, [], text(size: 12pt, weight: "bold", title), [], [#legend], axis, plot, [], names)
