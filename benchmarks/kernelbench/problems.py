"""KernelBench's problems, with their sizes cut to a number of elements."""

import ast
from contextlib import suppress
from types import ModuleType

import torch

from kernelproof.core.torch_example import Example
from kernelproof.datasets.data.chance import stable_hash

BATCH = 4


def name_of(path):
    """Such as `1/19`: the level, and the problem's number."""
    return f"{path.parent.name[-1]}/{path.name.partition('_')[0]}"


def paths_in(folder):
    return {name_of(path): path for level in (1, 2) for path in sorted(folder.rglob(f"level{level}/*.py"))}


def is_held_out(name):
    return stable_hash(name) % 3 == 0


def _module(tree, path):
    module = ModuleType("problem")
    module.__file__ = str(path)
    exec(compile(tree, path, "exec"), vars(module))
    return module


def elements(problem):
    """Of the inputs, the parameters, and the output of the model and of each layer."""
    with torch.device("meta"):
        model, inputs, outputs = problem.Model(*problem.get_init_inputs()), problem.get_inputs(), []
        for layer in model.modules():
            layer.register_forward_hook(lambda layer, given, output: outputs.append(output))
        model(*inputs)
    return sum(each.numel() for each in (*inputs, *model.parameters(), *outputs) if torch.is_tensor(each))


def _halve(numbers, tree, path):
    """Returns whether the model still runs. If it does not, they are put back."""
    before = [each.value for each in numbers]
    for each in numbers:
        each.value //= 2
    with suppress(Exception):
        elements(_module(tree, path))
        return True
    for each, value in zip(numbers, before, strict=True):
        each.value = value
    return False


def load(path, limit, least=16):
    """Past the limit, the batch is cut to 4. Then the largest number outside the class is halved, down to `least`."""
    tree = ast.parse(path.read_text())
    if not limit or elements(_module(tree, path)) <= limit:
        return _module(tree, path)
    outside = [each for each in tree.body if not isinstance(each, ast.ClassDef)]
    for statement in outside:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "batch_size":
            before, statement.value = statement.value, ast.copy_location(ast.Constant(BATCH), statement.value)
            try:
                elements(_module(tree, path))
            except RuntimeError:  # another size must equal it
                statement.value = before
    numbers = [each for statement in outside for each in ast.walk(statement) if isinstance(each, ast.Constant)]
    numbers = [each for each in numbers if type(each.value) is int]
    while elements(_module(tree, path)) > limit and (top := max((each.value for each in numbers), default=0)) > least:
        # It may have to stay twice another, as after a stride of 2.
        choices = ([each for each in numbers if each.value >= floor] for floor in (top, top // 2))
        if not any(_halve(chosen, tree, path) for chosen in choices):
            numbers = [each for each in numbers if each.value < top]
    return _module(tree, path)


def instance(problem, dtype, device):
    """The model and its arguments, cast as KernelBench casts them."""
    example = Example.of_problem(problem, device)
    arguments = example.call(lambda *given: given, example.tensors)
    cast = [x.to(dtype) if torch.is_tensor(x) and x.is_floating_point() else x for x in arguments]
    return example.like.to(dtype), tuple(cast)
