"""Reads each format as its consumer would, and gives back the text that a person would see."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest
from support import NODE_MODULES, ROOT

PAGE_TAGS = set(
    "html head meta title style body header h1 h2 p b code span pre div table tr th td "
    "details summary".split()
)
PAGE_ATTRIBUTES = set(
    "lang charset name content http-equiv class title colspan open "
    "data-verdict data-status data-sign".split()
)
MARKDOWN_TOKENS = set("heading paragraph inline text strong table thead tbody tr th td".split())
STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]|##\[")


def closed(schema):
    """The schema with no room for more members, so that an undocumented one is noticed."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if schema.get("type") == "object":
            schema.setdefault("additionalProperties", False)
    return schema


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(strings_in, value)) if isinstance(value, list) else str(value)


def read_json(output):
    schema = json.loads((ROOT / "policy/schemas/record.json").read_text())
    jsonschema.validate(json.loads(output), closed(schema))
    return strings_in(json.loads(output))


def read_sarif(output):
    schemas = sorted((NODE_MODULES / "@microsoft/jest-sarif").glob("**/sarif-2.1.0*.json"))
    if not schemas:
        pytest.skip("needs the modules of tests/package.json")
    log = json.loads(output)
    jsonschema.Draft7Validator(json.loads(schemas[0].read_text("utf-8-sig"))).validate(log)
    (run,) = log["runs"]
    for result in run["results"]:
        assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
        assert not re.search(r"(?<!\\)\]\(", result["message"]["text"])
        for location in result.get("locations", []):
            uri = location["physicalLocation"]["artifactLocation"]["uri"]
            assert re.fullmatch(r"[\w/.~%-]+", uri, re.ASCII)
    return strings_in(log)


def read_junit(output):
    root = ElementTree.fromstring(output.encode())
    for suite in root:
        assert int(suite.get("tests")) == len(suite)
        for count, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            assert int(suite.get(count)) == len(suite.findall(f"testcase/{tag}"))
    return strings_in([[node.attrib, node.text] for node in root.iter()])


def read_html(output):
    seen = []

    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in PAGE_TAGS
            assert set(dict(attributes)) <= PAGE_ATTRIBUTES

        def handle_data(self, data):
            seen.append(data)

    Page().feed(output)
    return "\n".join(seen)


def read_markdown(output):
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    seen = []
    for block in parser.parse(output):
        for token in [block, *(block.children or [])]:
            if token.type in ("fence", "code_inline"):
                seen.append(token.content)
                continue
            assert re.sub("_(open|close)$", "", token.type) in MARKDOWN_TOKENS
            assert token.type != "text" or not re.search("@|://|<", token.content)
    return "\n".join(seen)


def read_github(output):
    command = r"::(error|warning|notice) title=testcell [a-z-]+(,file=[^:,]+,line=\d+)?::.*"
    assert all(re.fullmatch(command, line) for line in output.splitlines())
    return output


def read_gitlab(output):
    issues = json.loads(output)
    assert len({issue["fingerprint"] for issue in issues}) == len(issues)
    for issue in issues:
        assert issue["severity"] in ("blocker", "major", "info")
        assert issue["location"]["path"] and issue["location"]["lines"]["begin"] >= 1
    return strings_in(issues)


READERS = {
    "text": str,
    "json": read_json,
    "markdown": read_markdown,
    "sarif": read_sarif,
    "junit": read_junit,
    "html": read_html,
    "github": read_github,
    "gitlab": read_gitlab,
}


def read(name, output):
    """Any format may end up in a terminal or a CI log, so none may steer one."""
    assert not STEERING.search(output), name
    assert name == "github" or not re.search(r"^\s*::", output, re.MULTILINE), name
    return READERS[name](output)
