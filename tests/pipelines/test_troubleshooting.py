# SPDX-License-Identifier: LGPL-2.1-or-later
"""The troubleshooting page and the messages in the sources agree."""

import re
import unittest

from messages import messages_in
from shown import ROOT, SOURCES

PAGE = "docs/troubleshooting.md"
MESSAGES = messages_in({str(path.relative_to(ROOT)): path.read_text("utf-8")
                        for path in SOURCES})
MOST_MESSAGES_OF_A_PHRASE = 4

SAMPLE = r"""
#define FAIL(error, ...) \
  (g_set_error (error, DOMAIN, CODE, __VA_ARGS__), FALSE)
static gboolean
refuse (const gchar *reason, GError **error)
{
  g_set_error (error, DOMAIN, CODE, "%s: %s", name, reason);
  /* g_warning ("in a comment"); */
  GST_INFO ("only a log %c", '"');
  FAIL (error, "It has %" G_GSIZE_FORMAT " bytes (or " "so in \"%.*s\".", f());
  refuse (wide ? "too wide" : "too high", error);
  GST_ELEMENT_WARNING (self, STREAM, FAILED, ("Mind the " GAP "."), (NULL));
}
"""


def phrases():
    """The code in the first column of each table that is headed "message"."""
    tables = re.findall(r"^\| message \|.*\n((?:\|.*\n)+)",
                        (ROOT / PAGE).read_text("utf-8"), re.M)
    return [phrase for row in "".join(tables).splitlines()
            for phrase in re.findall("`(.+?)`", row.split("|")[1])]


def messages_with(phrase):
    return [message for message in MESSAGES if phrase in message.text]


class Troubleshooting(unittest.TestCase):
    def assert_none(self, advice, items):
        if items:
            self.fail("\n  ".join([advice, *items]))

    def test_messages_are_found_however_they_are_written(self):
        self.assertEqual(messages_in({"a.c": SAMPLE}), [
            ("a.c:10", 'It has … bytes (or so in "…".'),
            ("a.c:11", "too wide … too high"), ("a.c:12", "Mind the ….")])

    def test_each_message_has_a_phrase(self):
        covered = {message for phrase in phrases()
                   for message in messages_with(phrase)}
        self.assert_none(f"Add a phrase of each of these to {PAGE}:", [
            f"{message.place}: {message.text}" for message in MESSAGES
            if message not in covered])

    def test_each_phrase_is_in_a_message(self):
        self.assertTrue(phrases())
        self.assert_none(f"Remove these from {PAGE}, or correct them:", [
            phrase for phrase in phrases() if not messages_with(phrase)])

    def test_each_phrase_tells_messages_apart(self):
        self.assert_none(f"Make these longer in {PAGE}:", [
            phrase for phrase in phrases()
            if len(messages_with(phrase)) > MOST_MESSAGES_OF_A_PHRASE])


if __name__ == "__main__":
    unittest.main()
