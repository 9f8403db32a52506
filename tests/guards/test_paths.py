import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guards.errors import Refused
from guards.paths import PathGuard, Places
from guards.policy import Policy, allow, load_policy
from tests.rig.app import put

PARTS = [
    "..",
    ".",
    "",
    "sub",
    "out",
    "loop",
    "to_key",
    "shelf",
    "home",
    "outside",
    "work",
    "WORK",
    ".ssh",
    ".SSH",
    ".git",
    "a.txt",
    "new",
    "~",
]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    root = tmp_path_factory.mktemp("world")
    put(
        root,
        dict.fromkeys(
            [
                "work/sub/a.txt",
                "work/.ssh/a.txt",
                "work/.git/config",
                "work/home/a.txt",
                "work/shelf/a.txt",
                "outside/a.txt",
            ],
            "",
        ),
    )
    for name, target in {"out": "../outside", "loop": "loop", "to_key": ".ssh/a.txt", "sub/out": "../.git"}.items():
        (root / "work" / name).symlink_to(target)
    policy = Policy(read_only=[str(root / "work/shelf")], blocked=["*.secret"])
    return root, PathGuard(policy, root / "work", [root / "work/home"], [root / "work/code"])


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(PARTS), min_size=1, max_size=6),
    st.booleans(),
    st.sampled_from(["read", "write", "unlink"]),
)
def test_no_path_that_is_let_through_lies_outside_or_off_limits(world, parts, absolute, access):
    root, guard = world
    name = f"{root}/" * absolute + "/".join(parts)
    try:
        path = guard.readable(name) if access == "read" else guard.writable(name, follow=access == "write")
    except Refused:
        return
    assert not any(each.is_symlink() for each in (*path.parents, *[path] * (access != "unlink")))
    inside = [part.lower() for part in path.relative_to(root / "work").parts]
    assert ".." not in inside
    assert ".ssh" not in inside
    assert inside[:1] != ["home"]
    assert access == "read" or (".git" not in inside and path.relative_to(root).parts[:2] != ("work", "shelf"))


@pytest.mark.parametrize(
    "name",
    [
        "a.txt",
        "sub/../sub/a.txt",
        "new/deep/file",
        "out/../work/a.txt",
        ".gitignore",
        "environment",
        ".env.example",
        ".env.local.example",
    ],
)
def test_ordinary_paths_are_writable(world, name):
    assert world[1].writable(name).is_relative_to(world[0] / "work")


@pytest.mark.parametrize(
    "name", [".git/hooks/pre-commit", ".GIT/config", "sub/.bashrc", "code/main.py", "shelf/a.txt", "sub/out/config"]
)
def test_some_files_may_be_read_and_never_written(world, name):
    assert world[1].readable(name)
    with pytest.raises(Refused):
        world[1].writable(name)


@pytest.mark.parametrize(
    "name",
    [
        "to_key",
        "HOME/a.txt",
        "x.SECRET",
        "sub/.env",
        "id_rsa",
        ".env.development",
        "server.key",
        "credentials.json",
        "prod.env",
        ".env.example.bak",
        ".env-local",
        ".dev.vars",
        "server.key.bak",
        "a\0b",
        "x" * 5000,
    ],
)
def test_secrets_and_nonsense_are_refused(world, name):
    with pytest.raises(Refused):
        world[1].readable(name)


def test_on_a_disk_that_ignores_case_a_read_only_folder_is_so_in_any_spelling(world, monkeypatch):
    monkeypatch.setattr("guards.paths._is_same_folder", lambda one, other: str(one).lower() == str(other).lower())
    with pytest.raises(Refused, match="read-only"):
        world[1].writable("SHELF/a.txt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 1\nread_wrte: []", "line 2.*Did you mean 'read_write'"),
        ("read_only:\n  - /fine\n  - relative", "line 3.*start with /"),
        ("blocked: []\n\tread_only: []", "line 2"),
        ("blocked: []\nblocked: []", "line 2.*duplicate"),
        ("confirmations:\n  delete: 1", "line 2"),
        ("allowed_domains: [https://a.example/x]", "line 1"),
        ("a: &x [1]\nb: [*x, *x]", "anchors"),
        ("", "line 1"),
    ],
)
def test_an_invalid_policy_names_the_line(home, text, message):
    home.policy.write_text(text)
    with pytest.raises(Refused, match=message):
        load_policy(home.policy)


def test_allowing_a_folder_keeps_the_comments(home, tmp_path):
    odd = tmp_path / "a: #b, [c]"
    allow(home.policy, odd, read_only=True)
    allow(home.policy, odd, read_only=False)
    policy = load_policy(home.policy)
    assert (policy.read_write, policy.read_only) == ((os.fspath(odd),), ())
    assert "# Folders that they may only read." in home.policy.read_text()


def test_two_stars_stand_for_any_depth_of_folders():
    places = Places(["/docs/**/*.txt"])
    names = ("/docs/a.txt", "/docs/x/a.txt", "/docs/x/y/a.txt", "/docs/a.md", "/docsa.txt")
    assert list(map(places.hold, names)) == [True, True, True, False, False]
