"""The manual's links lead somewhere, and the settings and options that it names exist."""

import re

from harness import ROOT, ProgramTest

PAGES = {path: path.read_text() for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")))}


def links(text):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ProgramTest):
    def test_every_link_has_its_file_and_heading(self):
        for page, text in PAGES.items():
            for file, anchor in links(text):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = (page.parent / file).resolve() if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[target]))

    def test_the_readme_lists_every_page(self):
        listed = {ROOT / file for file, _ in links(PAGES[ROOT / "README.md"])}
        self.assertEqual(PAGES.keys() - listed, {ROOT / "README.md"})

    def test_every_setting_that_is_named_exists(self):
        settings = re.findall(r"^  (\w+)\.(\w+)", self.start("ambit-gateway", "--help").wait().stdout, re.MULTILINE)
        sections = "|".join({section for section, _ in settings} - {"websocket"})  # the chart has its own
        for page, text in PAGES.items():
            named = re.findall(rf"(?:`|--set )({sections})\.(?!(?:[ch]|ini|md)`)(\w+)[`=]", text)
            self.assertEqual(set(named) - set(settings), set(), page.name)

    def test_the_settings_for_what_a_client_sees_are_valid(self):
        examples = re.findall(r"```ini\n(.*?)```", PAGES[ROOT / "docs/interest.md"], re.DOTALL)
        self.assertGreater(len(examples), 1)
        for example in examples:
            self.start("ambit-gateway", "--dev", "--check", "--config", self.write("gateway.ini", example)).wait()

    def test_every_option_in_a_call_of_ambit_exists(self):
        for page, text in PAGES.items():
            for command, arguments in re.findall(r"\bambit ([a-z]+)( [^`|#)\n]*--[^`|#)\n]*)", text):
                with self.subTest(page=page.name, call=command + arguments):
                    known = re.findall(r"^  (--[\w-]+)", self.ambit(command, "--help").stdout, re.MULTILINE)
                    self.assertLessEqual(set(re.findall(r"--[a-z][\w-]*", arguments)), {*known, "--help"})
