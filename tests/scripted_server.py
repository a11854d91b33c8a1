"""A chat-completions server on loopback that does what a test tells it to."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = object()


def completion(text, ending="stop", model="scripted-2026-01-01", **choice):
    message = {"role": "assistant", "content": text}
    return {
        "model": model,
        "choices": [{"message": message, "finish_reason": ending, **choice}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def failure(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def tagged(body, tag):
    return re.search(rf"<{tag}>\n(.*?)\n</{tag}>", body["messages"][0]["content"], re.DOTALL)[1]


def prefers_earlier_letter(body):
    first, second = tagged(body, "first_answer"), tagged(body, "second_answer")
    return "Reasons.\n" + ("[[A]]" if first < second else "[[B]]")


class ScriptedServer(ThreadingHTTPServer):
    """`script(body)` gives a reply's text, a whole body, (status, body, headers), or DROP."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.script = prefers_earlier_letter
        self.requests, self.times, self.keys, self.heads = [], [], [], []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients that are killed or time out hang up, as the tests intend."""

    def judge(self, **keys):
        return {"kind": "openai", "model": "scripted", "base_url": self.url, **keys}

    def answer(self, body):
        """The status, the body and the headers, or DROP."""
        answer = self.script(body)
        if isinstance(answer, str):
            answer = completion(answer, model=f"{body['model']}-2026-01-01")
        return answer if answer is DROP or isinstance(answer, tuple) else (200, answer, {})

    @property
    def distinct(self):
        return len({json.dumps(body, sort_keys=True) for body in self.requests})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.times.append(time.monotonic())
            server.keys.append(self.headers.get("Authorization"))
            server.heads.append((self.path, self.headers))
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        answer = server.answer(body)
        with server.lock:
            server.in_flight -= 1
        self.respond(answer)

    def respond(self, answer):
        if answer is DROP:
            self.close_connection = True
            return
        status, payload, headers = answer
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        headers = {"content_type": "application/json", "content_length": len(data), **headers}
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)
