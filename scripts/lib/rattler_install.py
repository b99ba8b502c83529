"""Makes a conda-forge environment with py-rattler: rattler_install.py PREFIX SPEC..."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    # Parse specs as the conda clients do: "name=version=build" is not a strict spec.
    wanted = [rattler.MatchSpec(spec, strict=False) for spec in specs]
    # The variable that conda clients use to install another platform's packages.
    platform = rattler.Platform(os.environ.get("CONDA_SUBDIR", str(rattler.Platform.current())))
    virtual = rattler.VirtualPackage.detect()
    records = await rattler.solve(
        ["conda-forge"], wanted, platforms=[platform, "noarch"], virtual_packages=virtual
    )
    await rattler.install(records, target_prefix=prefix, platform=platform, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    # py-rattler's threads can abort the process while Python shuts down, so skip the shutdown.
    # See https://github.com/PyO3/pyo3-async-runtimes/issues/40.
    os._exit(0)
