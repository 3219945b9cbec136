"""Signatures, by OpenSSH's `ssh-keygen -Y`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from kernelproof.core.errors import require
from kernelproof.core.files import read_bytes

NAMESPACE = "kernelproof"  # so that no signature made for another purpose counts


def _keygen(*words: str | Path, content: bytes | None = None) -> tuple[bool, str]:
    require(shutil.which("ssh-keygen"), "signatures need ssh-keygen; install OpenSSH (`apt install openssh-client`)")
    done = subprocess.run(["ssh-keygen", *words], input=content, capture_output=True, check=False)
    return done.returncode == 0, (done.stderr if done.returncode else done.stdout).decode(errors="replace").strip()


def signature_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.sig")


def sign(path: Path, key: Path) -> None:
    signed, complaint = _keygen("-Y", "sign", "-n", NAMESPACE, "-f", key.resolve(), path.resolve())
    require(signed, f"cannot sign with {key}: {complaint}. Certify again with --resume, which keeps the results")


def signer(path: Path, content: bytes) -> str | None:
    """The fingerprint of the key whose signature fits this content of the file, if one does."""
    fits, text = _keygen("-Y", "check-novalidate", "-n", NAMESPACE, "-s", signature_of(path).resolve(), content=content)
    return text.split()[-1] if fits else None


def fingerprints(keys: Path) -> set[str]:
    with tempfile.NamedTemporaryFile() as clean:
        Path(clean.name).write_text("\n".join(read_bytes(keys).decode("utf-8-sig", "replace").splitlines()) + "\n")
        _, text = _keygen("-l", "-f", clean.name)
    found = {word for line in text.splitlines() for word in line.split()[1:2] if word.startswith("SHA256:")}
    require(found, f"{keys}: no public SSH key here; a line should start with its type, such as ssh-ed25519")
    return found
