"""Runs the documentation's examples, and checks its names, options and links against the code."""

import dataclasses
import importlib
import inspect
import re
import shlex
import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import pytest
from typer.main import get_command

from kinsense.app.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
API_PAGE = DOCS / "python.md"
PROGRAM = get_command(app)
COMMANDS = {"kinsense": PROGRAM} | {
    f"kinsense {name}": command for name, command in PROGRAM.commands.items()
}

CODE_BLOCK = re.compile(
    r'^```(?P<language>\w*)(?: title="(?P<title>.+?)")?(?: tolerance="(?P<tolerance>[\d.]+)")?\n'
    r"(?P<body>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND_LINE = re.compile(r'(?:echo "(?P<input>.*)" \| )?kinsense (?P<arguments>.*)')
OPTION = re.compile(r"(?<![\w-])--\w[\w-]*")
DECIMAL = r"(?<!\S)\d+\.\d+(?!\S)"
# `name`, `name=value` or `name(parameters)`.
CODE_NAME = re.compile(r"`(?P<name>\w+)(?:=\w+|\((?P<parameters>[^`]*)\))?`")
# Tables outside the reference section, with the package that defines their names.
GUIDE_TABLE_PACKAGES = {"scikit-learn": "kinsense.classifier", "Errors": "kinsense.core"}
# Built-ins, the logger name and a method name.
NON_API_NAMES = {"ValueError", "kinsense", "contextual"}


class CodeBlock(NamedTuple):
    language: str
    file_name: str | None
    body: str
    expected_output: str | None
    tolerance: float


def parse_code_blocks(page):
    text = page.read_text(encoding="utf-8")
    for block in CODE_BLOCK.finditer(text):
        following = CODE_BLOCK.match(text, block.end() + 2)
        if following and following.group("language", "title") == ("text", None):
            expected_output, tolerance = following["body"], float(following["tolerance"] or 0)
        else:
            expected_output, tolerance = None, 0
        yield CodeBlock(*block.group("language", "title", "body"), expected_output, tolerance)


def read_prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def parse_sections(page):
    _, *parts = re.split(r"^#+ (.+)$", read_prose(page), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def split_command_lines(script):
    return script.replace("\\\n", " ").splitlines()


def get_options(command):
    names = (name for option in command.params for name in (*option.opts, *option.secondary_opts))
    return {name for name in names if name.startswith("--")}


def run_shell(script, kinsense, invoke):
    """Run each command in-process, or in a subprocess if it reads from a pipe."""
    output = ""
    for line in split_command_lines(script):
        command = COMMAND_LINE.fullmatch(line)
        assert command, f"not a kinsense command: {line}"
        arguments, stdin = shlex.split(command["arguments"]), command["input"]
        output += kinsense(*arguments, stdin=stdin).stdout if stdin else invoke(*arguments)
    return output


def run_python(code, namespace):
    with redirect_stdout(StringIO()) as output:
        exec(code, namespace)
    return output.getvalue()


def matches_output(expected, actual, tolerance=0):
    """Compare outputs with normalized whitespace; `...` in `expected` matches any text.

    Decimal numbers may differ by `tolerance`. If it is 0, they must match digit for digit.
    """
    expected, actual = " ".join(expected.split()), " ".join(actual.split())
    parts = re.split(f"({DECIMAL})", expected) if tolerance else [expected]
    literals = [".*?".join(map(re.escape, part.split("..."))) for part in parts[::2]]
    match = re.fullmatch(f"({DECIMAL})".join(literals), actual)
    return bool(match) and all(
        abs(float(expected_number) - float(actual_number)) <= tolerance
        for expected_number, actual_number in zip(parts[1::2], match.groups(), strict=True)
    )


@pytest.mark.parametrize(
    ("expected", "actual", "tolerance", "is_match"),
    [
        ("dog  0.2\n", "dog\t0.2", 0, True),
        ("dog 0.2", "dog 0.25", 0, False),
        ("40 documents", "41 documents", 0, False),
        ("... documents", "41 documents", 0, True),
        ("bank.n.01 0.78 land...", "bank.n.01 0.7758 land by water", 0.03, True),
        ("bank.n.01 0.78", "bank.n.01 0.7", 0.03, False),
        ("bank.n.01 0.78", "bank.n.02 0.78", 0.03, False),
    ],
)
def test_output_comparison_checks_numbers(expected, actual, tolerance, is_match):
    assert matches_output(expected, actual, tolerance) == is_match


def has_examples(page):
    return any(block.language in ("sh", "python") for block in parse_code_blocks(page))


def get_page_name(page):
    return page.name


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=get_page_name)
def test_examples_print_the_documented_output(page, tmp_path, monkeypatch, kinsense, invoke):
    monkeypatch.chdir(shutil.copytree(DOCS / "examples", tmp_path / "examples"))
    monkeypatch.delenv("KINSENSE_INDEX", raising=False)
    namespace = {}
    for language, file_name, body, expected, tolerance in parse_code_blocks(page):
        if file_name:
            Path(file_name).write_text(body, encoding="utf-8")
        elif language in ("sh", "python"):
            is_shell = language == "sh"
            actual = run_shell(body, kinsense, invoke) if is_shell else run_python(body, namespace)
            if expected is not None:
                assert matches_output(expected, actual, tolerance), f"{body}\noutput:\n{actual}"


def test_unexecuted_commands_use_existing_options():
    blocks = (block for page in PAGES for block in parse_code_blocks(page))
    scripts = (block.body for block in blocks if block.language == "bash")
    lines = (line for script in scripts for line in split_command_lines(script))
    calls = list(filter(None, (re.match(r"(kinsense \w+)(.*)", line) for line in lines)))
    assert calls
    for call in calls:
        assert set(OPTION.findall(call[2])) <= get_options(COMMANDS[call[1]]), call[0]


def test_every_command_is_documented_with_exactly_its_options():
    documented = {
        title: set(OPTION.findall(text))
        for title, text in parse_sections(DOCS / "commands.md").items()
        if title.startswith("kinsense")
    }
    assert documented == {name: get_options(command) for name, command in COMMANDS.items()}


def list_reference_packages():
    return [title for title in parse_sections(API_PAGE) if title.split(".")[0] == "kinsense"]


@pytest.mark.parametrize("package", list_reference_packages())
def test_every_public_name_is_documented(package):
    documented = set(re.findall(r"`(\w+)", read_prose(API_PAGE)))
    assert set(importlib.import_module(package).__all__) <= documented


def get_parameter_names(value):
    try:
        return set(inspect.signature(value).parameters)
    except (TypeError, ValueError):  # Constants and built-in exceptions have no signature.
        return set()


def get_members(value):
    """Map the attribute and field names of a class to their class-level values, if any."""
    if not inspect.isclass(value):
        return {}
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    names = [*(set(dir(value)) - set(dir(tuple))), *vars(value), *(field.name for field in fields)]
    names += re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(value))
    return {name: getattr(value, name, None) for name in names}


def find_undefined_names(module, table_row):
    """Yield the names in a table row that the code does not define.

    A name in the first cell must be exported by `module`. A name in another cell may also be a
    member or a parameter of an object in the first cell. Parameters in parentheses must exist.
    """
    first_cell, _, description = table_row.strip("| ").partition(" | ")
    exports = {name: getattr(module, name) for name in module.__all__}
    row_scope = dict(exports)
    for name, _ in CODE_NAME.findall(first_cell):
        row_scope |= get_members(exports.get(name))
        row_scope = dict.fromkeys(get_parameter_names(exports.get(name))) | row_scope
    for cell, scope in ((first_cell, exports), (description, row_scope)):
        for name, parameters in CODE_NAME.findall(cell):
            if name not in scope and name not in NON_API_NAMES:
                yield name
            for parameter in re.findall(r"(?:^|, )(\w+)", parameters):
                if parameter not in get_parameter_names(scope.get(name)):
                    yield f"{name}({parameter})"


@pytest.mark.parametrize("title", [*list_reference_packages(), *GUIDE_TABLE_PACKAGES])
def test_every_documented_name_exists(title):
    module = importlib.import_module(GUIDE_TABLE_PACKAGES.get(title, title))
    rows = re.findall(r"^\| `.*", parse_sections(API_PAGE)[title], re.MULTILINE)
    assert rows
    assert [name for row in rows for name in find_undefined_names(module, row)] == []


def test_name_check_reports_undefined_names():
    row = "| `Model`, `load_model(file)`, `save_model` | `predict`, `rows` and `delete` |"
    undefined = find_undefined_names(importlib.import_module("kinsense.classifier"), row)
    assert list(undefined) == ["load_model(file)", "save_model", "delete"]


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = (re.sub(r"[^\w -]", "", title.lower()) for title in parse_sections(target))
            assert anchor in {title.replace(" ", "-") for title in titles}, f"{path}#{anchor}"
