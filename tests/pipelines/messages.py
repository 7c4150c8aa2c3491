# SPDX-License-Identifier: LGPL-2.1-or-later
"""Takes the texts of errors and warnings out of C sources."""

import re
from typing import NamedTuple

TOKEN = re.compile(r"""
    /\*.*?\*/ | //[^\n]* | '(?:\\.|[^'\\])+'
  | (?P<text> "(?:\\.|[^"\\])*" (?:(?:\s|\\\n|[A-Z_][A-Z0-9_]*\b)*
              "(?:\\.|[^"\\])*")* )
  | (?P<call> \w+)? \s* (?P<open> \( ) | (?P<close> \) )
""", re.S | re.X)

GLIB_REPORTERS = {
    "g_set_error", "g_set_error_literal", "g_error_new", "g_error_new_literal",
    "g_error_new_valist", "g_prefix_error", "g_propagate_prefixed_error",
    "g_warning", "g_critical", "g_error", "GST_ELEMENT_ERROR",
    "GST_ELEMENT_WARNING", "gst_element_message_full"}

# A function that takes an error to set and a text, or a macro that sets one.
WRAPPER = re.compile(r"""
    ^(\w+)\ \( (?=[^(){};]*GError\ \*\*) [^(){};]*
      const\ gchar\ \*(?:format|reason|advice|cause|why|message)\b
  | ^\#define\ (\w+)\( (?:.*\\\n)*? .*(?:g_set_error|GST_ELEMENT_(?:ERR|WARN))
""", re.M | re.X)


class Message(NamedTuple):
    place: str
    # With … for each value that is filled in.
    text: str


def text_of(literals):
    parts = re.findall(r'"((?:\\.|[^"\\])*)"|([A-Z_][A-Z0-9_]*)', literals)
    text = "".join(quoted or ("d" if macro.endswith("_FORMAT") else "…")
                   for quoted, macro in parts if quoted or macro)
    text = re.sub(r"%[-+0-9.*]*[lz]*[a-zA-Z]", "…", text)
    return text.replace('\\"', '"').replace("\\n", " ")


def texts_in(source):
    """Each string, with its offset and the calls around it: for each of those
    its name and offset."""
    calls = []
    for token in TOKEN.finditer(source):
        if token["text"]:
            yield text_of(token["text"]), token.start(), list(calls)
        elif token["open"]:
            calls.append((token["call"], token.start()))
        elif token["close"] and calls:
            calls.pop()


def wrappers_in(source):
    return {"".join(names) for names in WRAPPER.findall(source)}


def messages_in(sources):
    """Of a dictionary of names and contents. All strings in one call make one
    message, and one without two words together only passes another on."""
    reporters = GLIB_REPORTERS.union(*map(wrappers_in, sources.values()))
    messages = []
    for name, source in sources.items():
        found = {}
        for text, _, calls in texts_in(source):
            starts = [start for call, start in calls if call in reporters]
            if starts:
                found.setdefault(starts[0], []).append(text)
        for start, texts in found.items():
            line = source.count("\n", 0, start) + 1
            if re.search("[a-zA-Z] [a-z]", "".join(texts)):
                messages.append(Message(f"{name}:{line}", " … ".join(texts)))
    return messages
