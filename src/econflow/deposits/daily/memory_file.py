"""Carry the reader's memory from one run to the next, in a local file that is never backed up."""

import hashlib
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from econflow.deposits import reading
from econflow.deposits.daily.record import digest
from econflow.deposits.reading.memory import Memory
from econflow.deposits.reading.rules import Rules
from econflow.files import write_bytes

_SEAL_BYTES = hashlib.sha256().digest_size


@contextmanager
def remembering(path: Path, rules: Rules) -> Iterator[Memory]:
    """The file is void once it is damaged, or the rules, the reader or its libraries have changed."""
    conditions = digest(
        [
            rules.options.model_dump(exclude={"complete_through"}),
            [(folder, rule.model_dump(exclude_unset=True)) for folder, rule in rules.rules],
            [version(name) for name in ("econflow", "pandas", "pyarrow", "numpy")],
            [file.stat().st_mtime_ns for file in sorted(Path(reading.__file__).parent.glob("*.py"))],
        ]
    )

    def seal(content: bytes) -> bytes:
        return hashlib.sha256(conditions.encode() + content).digest()

    stored = path.read_bytes() if path.exists() else b""
    content = stored[_SEAL_BYTES:]
    yield (memory := Memory(pickle.loads(content) if stored.startswith(seal(content)) else {}))
    if memory.used != memory.earlier:
        write_bytes(path, seal(content := pickle.dumps(memory.used)) + content)
