"""Checks that includes point one way, and that the pure folders stay pure."""

import pathlib
import re
import sys

PURE = {"base", "sched", "timer", "game", "script", "rules", "bot", "offline"}

# A folder may include itself, the public headers, and these.
MAY_INCLUDE = {
    "include": set(),
    "base": set(),
    "sched": {"base"},
    "timer": {"base"},
    "game": {"base", "sched", "timer"},
    "script": {"base", "game"},
    "bot": {"base", "game"},
    "offline": {"base", "game", "bot"},
    "contest": {"base", "game", "offline"},
    "rules": {"game", "timer", "script"},
    "config": {"base", "timer", "game"},
    "store": {"base"},
    "net": {"base"},
    "protocol": {"base", "game", "store"},
    "instance": {"base", "timer", "game", "bot", "config", "store", "protocol"},
    "runtime": {"base", "timer", "store", "instance"},
    "notify": {"base", "game", "config", "store", "runtime"},
    "accounts": {"base", "config", "store", "protocol", "runtime"},
    "lobby": {"base", "game", "config", "store", "protocol", "instance", "runtime", "accounts"},
    "session": {"base", "config", "store", "protocol", "instance", "runtime", "accounts", "lobby"},
    "cluster": {"base", "store", "protocol", "runtime", "session"},
    "methods": {"base", "timer", "config", "store", "protocol", "instance", "runtime", "notify",
                "accounts", "lobby", "session", "cluster"},
    "server": {"base", "protocol", "runtime", "lobby", "session", "cluster", "methods"},
    "daemon": {"base", "rules", "config", "net", "instance", "notify", "server"},
    "ctl": {"base", "sched", "timer", "game", "rules", "config", "store", "net", "instance",
            "script", "offline", "contest"},
}

# The only folders that may use each library.
LIBRARIES = {
    "event2/": {"net", "daemon"},
    "sys/socket.h": {"net", "daemon", "ctl"},
    "sqlite3.h": {"store/sqlite"},
    "libpq-fe.h": {"store/postgres"},
    "curl/": {"notify", "accounts"},
    "cjose/": {"accounts"},
    "argon2.h": {"accounts"},
    "unicode/": {"base"},
    "libconfig.h": {"config"},
    "lua.h": {"script"},
}

# Headers that are only for their own folder.
PRIVATE = re.compile(r"internal\.h|cluster/poll|store/(sql|postgres|backend)")

# A bundled ruleset has only the public headers, as a plug-in does, and these to write JSON as text.
SHORTCUTS = {"base/buffer.h", "base/json.h", "game/traits.h"}

IMPURE = re.compile(r"\b(clock_gettime|gettimeofday|time|s?rand|g_get_\w+_time|g_random_\w+|"
                    r"g_date_time_new_now\w*|th_secret_new|th_log|f?printf|f?open)\(")


def may_include(parts: tuple[str, ...], header: str) -> bool:
    folder, target = parts[0], header.split("/")[0]
    if folder == "rules" and len(parts) > 2:
        return header.startswith(f"rules/{parts[1]}/") or header in SHORTCUTS
    return target == folder or (target in MAY_INCLUDE[folder] and not PRIVATE.search(header))


def find_faults(source: pathlib.Path) -> list[str]:
    faults = []
    for path in sorted(source.rglob("*.[ch]")):
        parts = path.relative_to(source).parts
        text = path.read_text()
        faults += [f"{path}: may not include {header}"
                   for header in re.findall(r'^#include "(.+)"', text, re.M)
                   if not may_include(parts, header)]
        faults += [f"{path}: may not use {library}" for library, users in LIBRARIES.items()
                   if f"#include <{library}" in text and "/".join(parts[:-1]) not in users]
        # The clock behind a script's budget can only stop it.
        if parts[0] in PURE - {"base"} and parts != ("script", "budget.c"):
            faults += [f"{path}: may not call {name}" for name in IMPURE.findall(text)]
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(pathlib.Path("src"))) or None)
