"""Region reports as rows, by way of the tally command."""

import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path
from typing import Any, Dict, List, Union

from ._library import PATH, Error


def load_report(path: Union[str, "os.PathLike[str]"] = "papi_hl_output",
                by: str = "thread") -> List[Dict[str, Any]]:
    """A row for each region and thread, rank or host, as pandas.DataFrame takes them.

    What the report lacks or mixes comes as warnings.
    """
    command = shutil.which("tally", path=Path(PATH).parent.parent / "bin") or "tally"
    done = subprocess.run([command, "report", "--json", "--by", by, "--", os.fspath(path)],
                          capture_output=True, text=True, errors="replace", check=False)
    if not done.stdout:
        raise Error(done.stderr.strip(), -done.returncode)
    report = json.loads(done.stdout)
    for remark in report["notes"] + [f"{each['file']}: {each['cause']}" for each in report["skipped"]]:
        warnings.warn(remark, stacklevel=2)
    rows: List[Dict[str, Any]] = report["rows"]
    return rows
