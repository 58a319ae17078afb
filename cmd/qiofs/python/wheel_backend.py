"""Builds the wheel, for pip (PEP 517) and for .ci/release. It needs only Go.

GOOS and GOARCH choose the platform, and QIOFS_VERSION overrules git's version.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent

# The program is static, so it needs nothing of Linux's C library. Go itself needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): ["manylinux_2_17_x86_64", "manylinux2014_x86_64", "musllinux_1_1_x86_64"],
    ("linux", "arm64"): ["manylinux_2_17_aarch64", "manylinux2014_aarch64", "musllinux_1_1_aarch64"],
    ("darwin", "amd64"): ["macosx_12_0_x86_64"],
    ("darwin", "arm64"): ["macosx_12_0_arm64"],
}

METADATA = """\
Metadata-Version: 2.1
Name: qiofs
Version: {version}
Summary: Load, save, check and convert lattice QCD data files
Requires-Python: >=3.9
Requires-Dist: numpy
Provides-Extra: mpi
Requires-Dist: mpi4py; extra == "mpi"
Provides-Extra: dask
Requires-Dist: dask[array]; extra == "dask"
"""

NOTICE_NAME = re.compile(r"licen[cs]e|copying|notice|patents", re.IGNORECASE)


def go(*words: str) -> str:
    try:
        return subprocess.check_output(["go", *words], cwd=PROGRAM, env={**os.environ, "CGO_ENABLED": "0"}, text=True)
    except FileNotFoundError:
        sys.exit("qiofs: building from source needs Go on PATH; a released wheel does not")


def program_version() -> str:
    if "QIOFS_VERSION" in os.environ:
        return os.environ["QIOFS_VERSION"]
    describe = ["git", "describe", "--tags", "--always", "--dirty"]
    return subprocess.run(describe, cwd=HERE, capture_output=True, text=True).stdout.strip() or "unknown"


def wheel_version(version: str) -> str:
    """Spell a version as Python wants it: v3.0.0-5-gabc is 3.0.0+5.gabc, and a bare commit is 0+abc."""
    tag = re.match(r"v?(\d+(?:\.\d+)+)|v(\d+)", version)
    release, rest = (tag[1] or tag[2], version[tag.end() :]) if tag else ("0", version)
    local = ".".join(re.findall(r"[a-z0-9]+", rest.lower()))
    return f"{release}+{local}" if local else release


def notice_files(folder: Path) -> Iterator[Path]:
    for entry in folder.iterdir():
        if NOTICE_NAME.match(entry.name) and entry.suffix != ".go":
            yield from entry.iterdir() if entry.is_dir() else [entry]


def notices() -> bytes:
    """Gather the licences of Go, and of every module and package that is linked into the program."""
    found = {"Go: LICENSE": Path(go("env", "GOROOT").strip(), "LICENSE")}
    template = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
    for line in filter(None, go("list", "-deps", "-f", template, ".").splitlines()):
        module, root, package = line.split("\t")
        files = [*notice_files(Path(root)), *notice_files(Path(package))]
        if not files:
            sys.exit(f"qiofs: found no licence in the module {module}")
        found.update({f"{module}: {file.relative_to(root)}": file for file in files})
    # Debian and others keep Go's own licence elsewhere; it is that of Go's x/sys module.
    return b"".join(
        f"== {title} ==\n\n".encode() + file.read_bytes() + b"\n"
        for title, file in sorted(found.items())
        if file.exists()
    )


def program(version: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        go("build", "-trimpath", "-ldflags", f"-s -w -X main.version={version}", "-o", f"{folder}/qiofs", ".")
        return Path(folder, "qiofs").read_bytes()


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    system, processor = go("env", "GOOS", "GOARCH").split()
    if (system, processor) not in PLATFORMS:
        sys.exit(f"qiofs: there is no wheel for {system} on {processor}")
    platforms, version = PLATFORMS[system, processor], program_version()
    stem = f"qiofs-{wheel_version(version)}"
    script, info = f"{stem}.data/scripts/qiofs", f"{stem}.dist-info"
    tags = "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)

    files = {f"qiofs/{file.name}": file.read_bytes() for file in sorted(HERE.glob("qiofs/*")) if file.is_file()}
    files[script] = program(version)
    files[f"{info}/NOTICES"] = notices()
    files[f"{info}/METADATA"] = METADATA.format(version=wheel_version(version)).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: qiofs\nRoot-Is-Purelib: false\n{tags}".encode()
    files[f"{info}/RECORD"] = "".join([*(record_line(*file) for file in files.items()), f"{info}/RECORD,,\n"]).encode()

    name = f"{stem}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path == script else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


class UnsupportedOperation(Exception):
    """Tells a build tool to make the wheel directly."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("the program's source lies outside this folder: install from git, or from a wheel")


if __name__ == "__main__":
    print(build_wheel(sys.argv[1]))
