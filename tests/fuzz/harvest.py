"""Takes the literals out of source files. What tests feed to a parser makes good seeds for it."""

import ast
import json
import re
import warnings

C_STRING = r'"(?:[^"\\\n]|\\.)*"'
C_TOKEN = re.compile(rf"/\*.*?\*/|'(?:[^'\\]|\\.)'|#include[^\n]*|((?:{C_STRING}\s*)+)", re.DOTALL)
FENCED = re.compile(r"^```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)


def c_strings(text):
    """Neighbouring literals are joined, as the compiler does."""
    warnings.simplefilter("ignore", DeprecationWarning)
    for row in filter(None, C_TOKEN.findall(text)):
        parts = [part[1:-1].encode() for part in re.findall(C_STRING, row)]
        yield b"".join(
            part.decode("unicode_escape", "ignore").encode("latin-1", "ignore") for part in parts
        )


def value_of(node):
    """What only running the code would tell becomes "a"."""
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.JoinedStr(parts):
            return "".join(str(value_of(part)) for part in parts)
        case ast.List(items) | ast.Tuple(items):
            return [value_of(item) for item in items]
        case ast.Dict(keys, values):
            return {str(value_of(k)): value_of(v) for k, v in zip(keys, values, strict=True) if k}
        case ast.Call(keywords=[_, *_] as keywords):
            return {each.arg: value_of(each.value) for each in keywords if each.arg}
    return "a"


def python_values(text):
    """Strings as they are. Dictionaries, and the keywords of calls, as JSON."""
    for node in ast.walk(ast.parse(text)):
        value = value_of(node)
        if isinstance(value, dict):
            yield json.dumps(value).encode()
        elif isinstance(value, str):
            yield value.encode(errors="replace")


def inputs_in(path):
    """The literals of C and Python, the examples of Markdown, and any other file whole."""
    if path.suffix in (".c", ".h"):
        return list(c_strings(path.read_text()))
    if path.suffix == ".py":
        return list(python_values(path.read_text()))
    if path.suffix == ".md":
        return [block.encode() for block in FENCED.findall(path.read_text())]
    return [path.read_bytes()]
