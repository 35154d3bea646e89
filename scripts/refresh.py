"""Execute the committed notebooks in place, on the default data and profile. Give numbers to refresh only those."""

import sys
import time
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from irislab import batch, course

for notebook in course.select(sys.argv[1:]):
    document, started = nbformat.read(notebook.path, 4), time.perf_counter()
    with TemporaryDirectory() as scratch:
        client = NotebookClient(
            document, record_timing=False, coalesce_streams=True, store_widget_state=False, **batch.KERNEL
        )
        client.execute(cwd=scratch)
    nbformat.write(document, notebook.path)
    print(f"{notebook.path.name}: {time.perf_counter() - started:.0f} s", flush=True)
