"""Bring a project up to date. Running it again after a stop finishes the work."""

from dataclasses import dataclass, field
from pathlib import Path

from econflow.errors import InputError
from econflow.files import write_bytes
from econflow.params import read_params
from econflow.project.making import run_in
from econflow.project.manifest import Manifest, content_hash
from econflow.project.origin import OUR_LINE, REQUIREMENTS
from econflow.project.template import EXAMPLES, PARAMS, as_yaml, round_trip, template_files

NEW_VERSION = ".new"


@dataclass
class Upgrade:
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed_by_user: list[str] = field(default_factory=list)
    new_settings: list[str] = field(default_factory=list)
    retired_settings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        parts = {
            "Brought up to date:": self.updated,
            "Removed, as this release no longer has them:": self.removed,
            f"Written into {PARAMS}:": self.new_settings,
            f"Taken out of {PARAMS}, as nothing reads them any more:": self.retired_settings,
            "You have changed these, so they stay as they are and may not run with this release. Where it "
            f"has another version, that lies beside yours as {NEW_VERSION}: carry your changes over to it.": (
                self.changed_by_user
            ),
        }
        lines = ["\n  ".join([heading, *names]) for heading, names in parts.items() if names]
        return "\n".join(lines) or "The project is up to date."


def upgrade_project(folder: Path) -> Upgrade:
    if not all((folder / name).is_file() for name in (PARAMS, "dvc.yaml", REQUIREMENTS)):
        raise InputError(
            f"{folder.resolve()} is no project made by `econflow init`. Name the project's folder."
        )
    read_params(folder / PARAMS)
    manifest, upgrade = Manifest.read(folder), Upgrade()
    files = template_files(manifest.studies)
    if EXAMPLES not in (folder / PARAMS).read_text(encoding="utf-8") and not (folder / EXAMPLES).exists():
        files = {name: content for name, content in files.items() if not name.startswith(EXAMPLES)}
    upgrade.new_settings = _add_settings(folder / PARAMS, files.pop(PARAMS))
    upgrade.retired_settings = _retire_settings(folder / PARAMS)
    if _name_the_library(folder / REQUIREMENTS, files.pop(REQUIREMENTS)):
        upgrade.updated.append(REQUIREMENTS)
    copied = {name: content_hash(content) for name, content in files.items()}
    for name in sorted({*files, *manifest.files} - {PARAMS, REQUIREMENTS}):
        path, new, old = folder / name, copied.get(name), manifest.files.get(name)
        now = content_hash(path.read_bytes()) if path.exists() else None
        if now == new:
            continue
        if now not in (None, old):
            upgrade.changed_by_user.append(name)
            if new not in (None, old):
                write_bytes(path.with_name(path.name + NEW_VERSION), files[name])
        elif new:
            write_bytes(path, files[name])
            upgrade.updated.append(name)
        else:
            path.unlink()
            upgrade.removed.append(name)
    Manifest(manifest.studies, copied).write(folder)
    # DVC needs a repository, which a project that was copied or unpacked may have lost.
    if not any((place / ".git").exists() for place in (folder.resolve(), *folder.resolve().parents)):
        run_in(folder, "git", "init", "--quiet")
    return upgrade


def _add_settings(path: Path, template: bytes) -> list[str]:
    """The new graph may name settings that the user's sections lack. Their values and comments stay."""
    own, defaults = round_trip().load(path), round_trip().load(template)
    missing = [
        (section, key)
        for section, settings in defaults.items()
        if isinstance(own.get(section), dict)
        for key in settings
        if key not in own[section]
    ]
    for section, key in missing:
        own[section][key] = defaults[section][key]
    # Release 0.1.0 took the last dataset, so that adding one switched what was checked each morning.
    datasets = list(own.get("deposits", {}).get("datasets") or ())
    if datasets and "daily" in own and (not own["daily"].get("dataset") or ("daily", "dataset") in missing):
        own["daily"]["dataset"] = datasets[-1]
        own["daily"].yaml_add_eol_comment("the one to check each morning, or a list of several", "dataset")
        missing.append(("daily", "dataset"))
    if missing:
        write_bytes(path, as_yaml(own))
    return [f"{section}.{key}" for section, key in dict.fromkeys(missing)]


def _retire_settings(path: Path) -> list[str]:
    """Release 0.1.0's study of learning had its times typed in, and scored only each run's last policy."""
    own = round_trip().load(path)
    learning = own.get("learning") or {}
    places = [("learning", learning, "seconds_a_run")]
    places += [
        (f"learning.profiles.{name}", each, "max_error")
        for name, each in learning.get("profiles", {}).items()
    ]
    retired = [f"{name}.{key}" for name, section, key in places if section.pop(key, None) is not None]
    if retired:
        write_bytes(path, as_yaml(own))
    return retired


def _name_the_library(path: Path, ours: bytes) -> bool:
    """Replace the lines about econflow, and keep the user's. Says whether the file changed."""
    before = path.read_bytes()
    theirs = [line for line in before.decode().splitlines() if not OUR_LINE.match(line)]
    if (after := ours + "".join(f"{line}\n" for line in theirs).encode()) != before:
        write_bytes(path, after)
    return after != before
