"""Drives the sandbox service through a plugin that passes requests on."""

from support.plugins import install_plugin


class Sandbox:
    def __init__(self, kflow, repo, **options):
        self.kflow, self.repo, self.options = kflow, repo, options
        self.layers = kflow.home / "cache" / "sandbox" / "layers"
        self.drafts = self.layers.with_name("drafts")
        self.plugin = install_plugin(kflow, "sandboxed")

    def arguments(self, *flags):
        return ["--src", self.repo, "--sandbox", "jail", *flags]

    def each(self, requests, *flags, tool="sandboxed"):
        """The replies to several requests in one workspace; {"error": ...} for one refused."""
        calls = [{"Request": request} for request in requests]
        answers = self.kflow.tools(tool, calls, *self.arguments(*flags), **self.options)
        return [answer.get("Reply", answer) for answer in answers]

    def __call__(self, script, *flags, **fields):
        return self.each([shell(script, **fields)], *flags)[0]

    def output(self, script, *flags, **fields):
        reply = self(script, *flags, **fields)
        assert reply.get("Status") == 0, reply
        return reply["Output"]


def shell(script, **fields):
    return {"Command": ["sh", "-ec", script], **fields}
