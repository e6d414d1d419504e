"""Print random expressions, each with a tab and what Python makes of it: a value or "error".

The variables are those of test_expr.c. Integers past 64 bits count as errors at every step.
"""
import ast
import math
import random
import warnings

NAMES = {"a": 7, "b": -3, "z": 0, "x": 2.5, "s": "rcr"}
FUNCTIONS = {"min": min, "max": max, "abs": abs, "int": int, "float": float, "round": round,
             "ceil": math.ceil, "floor": math.floor, "sqrt": math.sqrt, "log2": math.log2,
             "gcd": math.gcd}
ATOMS = ("a b z x a b 0 1 2 3 10 63 0.1 0.5 3.0 1e18 True False 9007199254740993 "
         "4611686018427387904 9223372036854775807 0x1F 1_000").split()
OPERATORS = "+ - * / // % + - * // % & | ^ >> < <= > >= == != and or".split()


def expression(depth):
    if depth == 0:
        return random.choice(ATOMS)
    p, q, r = (expression(random.randrange(depth)) for _ in range(3))
    binary = f"{p} {random.choice(OPERATORS)} {q}"
    return random.choice([binary] * 5 + [f"({binary})"] * 4 + [
        f"{random.choice('-+~')}{p}",
        f"(not {p})",
        f"({p} if {q} else {r})",
        f"({p} {random.choice(['**', '<<'])} {random.choice(['0', '2', '5', '62', 'b', 'x'])})",
        f"({p} {random.choice(['in', 'not in'])} [{q}, {r}])",
        f"({p}, {q})[{r}]",
        f"(({p}, {q}) < ({r}, {p}))",
        f"(s[{p}] == 'r')",
        f"{random.choice(['min', 'max', 'gcd'])}({p}, {q})",
        f"{random.choice('abs int float round ceil floor sqrt log2'.split())}({p})",
    ])


def bounded(value):
    if isinstance(value, complex) or isinstance(value, int) and not -2**63 <= value < 2**63:
        raise OverflowError
    return value


class Bound(ast.NodeTransformer):
    def visit(self, node):
        node = self.generic_visit(node)
        if isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Call)):
            return ast.Call(ast.Name("bounded", ast.Load()), [node], [])
        return node


def outcome(text):
    tree = ast.fix_missing_locations(Bound().visit(ast.parse(text, mode="eval")))
    try:
        value = eval(compile(tree, "", "eval"), {**NAMES, **FUNCTIONS, "bounded": bounded})
    except (ArithmeticError, IndexError, TypeError, ValueError):
        return "error"
    return f"float {value.hex()}" if isinstance(value, float) else str(value).lower()


warnings.simplefilter("ignore", SyntaxWarning)
random.seed(1)
for _ in range(5000):
    text = expression(4)
    print(text, outcome(text), sep="\t")
