/** Runs the build's Python scripts in Pyodide, so that the bytecode is that of the browser's Python. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { loadPyodide } from "pyodide";

const SITE_PACKAGES = "/lib/python3.14/site-packages";
/** `ZipFile.extractall` needs `shutil`, for which `sitecustomize.py` has a placeholder. */
const UNPACK_NUMPY_SCRIPT = `
import zipfile
from pathlib import Path
with zipfile.ZipFile("/numpy.whl") as archive:
    for name in archive.namelist():
        if name.endswith((".py", ".so")) and "/tests/" not in name:
            path = Path("${SITE_PACKAGES}", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.read(name))
`;

const readText = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/**
 * Returns the packs `library` and `modules` (see `library.py`), the `weights` of each model component with their
 * `licenceStatement` and `isCommercial` (see `weights.py`), and `facts` (see `site_data.py`).
 * `builder.py` sets the environment variable PYLATEXENC_DIRECTORY.
 *
 * @param packageDirectory The path of the Python package.
 * @param numpyWheel The path of NumPy's WebAssembly wheel.
 * @param models The paths of model files that replace shipped components.
 * @param isCommercial Whether to leave out everything non-commercial.
 */
export async function packRuntime(packageDirectory, numpyWheel, models, isCommercial) {
  const pyodide = await loadPyodide({
    env: { PYTHONNODEBUGRANGES: "1" }, // bytecode without column numbers is smaller
    fsInit: async (FS) => FS.writeFile(`${SITE_PACKAGES}/sitecustomize.py`, readText("sitecustomize.py")),
  });
  const copyFile = (source, destination) => {
    pyodide.FS.mkdirTree(dirname(destination));
    pyodide.FS.writeFile(destination, readFileSync(source));
    return destination;
  };
  const callScript = (script, functionName, ...args) => {
    pyodide.runPython(readText(script));
    return pyodide.globals.get(functionName)(...args);
  };
  for (const directory of [packageDirectory, process.env.PYLATEXENC_DIRECTORY]) {
    for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name);
      const relativePath = relative(dirname(directory), path).replaceAll("\\", "/");
      const isGenerated = /__pycache__|\.unfinished/.test(relativePath);
      if (entry.isFile() && !isGenerated) copyFile(path, `${SITE_PACKAGES}/${relativePath}`);
    }
  }
  copyFile(numpyWheel, "/numpy.whl");
  pyodide.runPython(UNPACK_NUMPY_SCRIPT);
  const modelPaths = models.map((model, index) => copyFile(model, `/models/${index}.npz`));
  const selection = JSON.parse(callScript("weights.py", "select_weights", modelPaths, isCommercial));
  const { error, paths, ...licensing } = selection;
  if (error) {
    console.error(`inkmath: ${error}`);
    process.exit(1);
  }
  const weights = Object.entries(paths).map(([name, path]) => [name, pyodide.FS.readFile(path)]);
  callScript("library.py", "write_packs");
  const [library, modules] = ["/library", "/modules"].map((path) => gzipSync(pyodide.FS.readFile(path), { level: 9 }));
  // After the packs are written, which would otherwise include this script's imports.
  const facts = JSON.parse(callScript("site_data.py", "export_site_data", readText("../data/search-terms.tsv")));
  return { library, modules, weights, ...licensing, facts };
}
