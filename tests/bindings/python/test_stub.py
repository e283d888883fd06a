import ast
import re
from pathlib import Path

from blanch import _native


def declared(body: list[ast.stmt], prefix: str = "") -> dict[str, list[str]]:
    found = {}
    for node in body:
        if isinstance(node, ast.FunctionDef):
            found[prefix + node.name] = [argument.arg for argument in node.args.args]
        if isinstance(node, ast.ClassDef):
            found |= declared(node.body, node.name + ".")
    return found


def compiled(scope: object, prefix: str = "") -> dict[str, list[str]]:
    found = {}
    for name, member in vars(scope).items():
        if hasattr(member, "__nb_signature__"):
            found[prefix + name] = re.findall(r"\bself\b|\w+(?=: )", member.__nb_signature__[0][0])
        elif isinstance(member, type) and not name.startswith("_"):
            found |= compiled(member, name + ".")
    return found


def test_the_stub_has_the_modules_functions_and_their_parameters() -> None:
    stub = Path(_native.__file__).with_name("_native.pyi").read_text()
    assert declared(ast.parse(stub).body) == compiled(_native)
