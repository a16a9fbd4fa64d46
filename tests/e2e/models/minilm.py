"""minilm.py CACHE.db: serves all-MiniLM-L6-v2 as /v1/embeddings on loopback, and prints its port.

Vectors are kept in CACHE.db, since a memory's worth of them takes minutes on one core.
"""

import json
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers' weights, as ONNX

tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
tokenizer.enable_truncation(256)
tokenizer.no_padding()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
model = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)
cache = sqlite3.connect(sys.argv[1])
cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")


def compute(text):
    ids = numpy.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = model.run(None, inputs)[0][0].mean(axis=0)
    return (mean / numpy.linalg.norm(mean)).astype("<f4").tobytes()


def embed(text):
    row = cache.execute("SELECT vector FROM vectors WHERE text = ?", [text]).fetchone()
    if not row:
        row = [compute(text)]
        cache.execute("INSERT INTO vectors VALUES (?, ?)", [text, *row])
    return numpy.frombuffer(row[0], "<f4").tolist()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with cache:
            data = [{"index": i, "embedding": embed(t)} for i, t in enumerate(request["input"])]
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


with HTTPServer(("127.0.0.1", 0), Handler) as server:
    print(server.server_port, flush=True)
    server.serve_forever()
