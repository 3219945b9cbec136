"""The commands that take a model."""

from argparse import Namespace

from kernelproof.models.importing import import_model
from kernelproof.models.validating import validate_model
from kernelproof.validation.run.flags import pairs
from kernelproof.validation.run.settings import read_settings


def import_(arguments: Namespace) -> int:
    return import_model(arguments.model, pairs(arguments.dim), arguments.out)


def model(arguments: Namespace) -> int:
    scaling = {"mean": arguments.mean, "scale": arguments.scale}
    return validate_model(read_settings(arguments), arguments.model, pairs(arguments.dim), arguments.input, scaling)
