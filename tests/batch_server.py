"""OpenAI's Batch API on loopback, as its documentation describes it."""

import email
import json
from urllib.parse import parse_qs, urlsplit

from scripted_server import Handler, ScriptedServer, failure

_STATUSES = ("validating", "in_progress", "finalizing")


class BatchServer(ScriptedServer):
    """`requests` holds every call that was billed, in a batch or not.

    `ending(lines)` gives a new batch's last status, and how many of its lines it finishes.
    `before(step)` and `after(step)` may answer in the server's place, before or after it acts.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.files, self.batches, self.sizes = {}, {}, []
        self.ending = lambda lines: ("completed", len(lines))
        self.before = self.after = lambda step: None
        self.error = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}

    def _keep(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    def upload(self, form):
        parts = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in email.message_from_bytes(form).get_payload()
        }
        assert parts["purpose"] == b"batch"
        return {"id": self._keep(parts["file"])}

    def create(self, order):
        assert (order["endpoint"], order["completion_window"]) == ("/v1/chat/completions", "24h")
        assert all(len(k) <= 64 and len(v) <= 512 for k, v in order["metadata"].items())
        lines = list(map(json.loads, self.files[order["input_file_id"]].splitlines()))
        assert len({line["custom_id"] for line in lines}) == len(lines)
        assert len({line["body"]["model"] for line in lines}) == 1
        assert {(line["method"], line["url"]) for line in lines} == {("POST", order["endpoint"])}
        status, finished = self.ending(lines)
        self.sizes.append(len(lines))
        batch = {"id": f"batch_{len(self.batches)}", "metadata": order["metadata"]}
        ended = batch | {"status": status, "request_counts": {"completed": finished}}
        if status == "failed":
            ended["errors"] = {"data": [self.error]}
        else:
            ended |= self._work(lines, finished, status)
        self.batches[batch["id"]] = [*(batch | {"status": s} for s in _STATUSES), ended]
        return self.batches[batch["id"]][0]

    def _work(self, lines, finished, status):
        results = {"output_file_id": [], "error_file_id": []}
        for place, line in enumerate(lines):
            result = {"custom_id": line["custom_id"], "response": None, "error": None}
            if place < finished:
                self.requests.append(line["body"])
                code, body, _ = self.answer(line["body"])
                result["response"] = {"status_code": code, "body": body}
            else:
                code, result["error"] = None, {"code": f"batch_{status}", "message": "Not run."}
            text = json.dumps(result, ensure_ascii=False) + "\n"
            results["output_file_id" if code == 200 else "error_file_id"].insert(0, text)
        return {k: self._keep("".join(v).encode()) if v else None for k, v in results.items()}

    def poll(self, name):
        states = self.batches[name]
        del states[: len(states) > 1]
        return states[0]

    def page(self, query):
        names = list(reversed(self.batches))
        start = names.index(query["after"][0]) + 1 if "after" in query else 0
        end = start + min(int(query["limit"][0]), 100)
        return {
            "data": [self.batches[n][0] for n in names[start:end]],
            "has_more": end < len(names),
        }


class _Handler(Handler):
    def _serve(self, step, act):
        if not (answer := self.server.before(step)):
            with self.server.lock:
                try:
                    answer = 200, act(), {}
                except KeyError:
                    answer = failure(404, "No such object")
            answer = self.server.after(step) or answer
        self.respond(answer)

    def do_POST(self):
        if "/chat/" in self.path:
            return super().do_POST()
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/files"):
            form = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + sent
            return self._serve("upload", lambda: self.server.upload(form))
        return self._serve("create", lambda: self.server.create(json.loads(sent)))

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        match url.path.split("/")[2:]:
            case ["batches"]:
                self._serve("list", lambda: server.page(parse_qs(url.query)))
            case ["batches", name]:
                self._serve("poll", lambda: server.poll(name))
            case ["files", name, "content"]:
                self._serve("download", lambda: server.files[name])
