import {execFileSync, spawnSync} from 'node:child_process';
import {join} from 'node:path';
import {serve} from '../sandbox/support.js';
import {writeFiles} from '../support/world.js';

export const asJson = (value: object) => `${JSON.stringify(value)}\n`;

/** A scripted npm registry with one package, `pad`. */
export async function scriptedRegistry(root: string) {
  writeFiles(root, {
    'pad/package/package.json': asJson({name: 'pad', version: '1.0.0'}),
    'pad/package/index.js': 'module.exports = text => text.padStart(3);\n',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], {cwd: join(root, 'pad')});
  const logins = new Set<string | undefined>();
  const {url} = await serve((request, reply) => {
    logins.add(request.headers.authorization);
    const versions = {'1.0.0': {name: 'pad', version: '1.0.0', dist: {tarball: `${url}/pad/-/pad-1.0.0.tgz`}}};
    reply.end(
      request.url?.endsWith('.tgz') ? tarball : asJson({name: 'pad', 'dist-tags': {latest: '1.0.0'}, versions}),
    );
  });
  return {url, logins};
}

// Needs python3 with pip and venv: `python3-pip` and `python3-venv` on Debian.
// Found past a version manager's shim, which fails when it cannot write its own folder after an install.
export const python = spawnSync('python3', ['-c', 'import ensurepip, pip, sys; print(sys.executable)'], {
  encoding: 'utf8',
}).stdout?.trim();
export const hasPython = process.env.CI === 'true' || Boolean(python);

const BACKEND = `import os, zipfile
def write(out, name, files):
    wheel = name + '-1-py3-none-any.whl'
    with zipfile.ZipFile(os.path.join(out, wheel), 'w') as archive:
        for path, text in files.items():
            archive.writestr(path, text)
        archive.writestr(name + '-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: ' + name + '\\nVersion: 1\\n')
        archive.writestr(name + '-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n')
        archive.writestr(name + '-1.dist-info/RECORD', '')
    return wheel
def build_wheel(out, *_, **__):
    return write(out, 'shop', {'shop.py': open('src/shop.py').read()})
def build_editable(out, *_, **__):
    return write(out, 'shop', {'shop.pth': os.path.abspath('src')})
`;

/** A Python package whose build backend is small enough to need no download. */
export const PYTHON_SHOP = {
  'pyproject.toml': '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
  'backend.py': BACKEND,
  'src/shop.py': 'TOTAL = 1\n',
};

/** A scripted Python index with one package, `pad`. */
export async function scriptedIndex(root: string) {
  const build = `${BACKEND}import sys\nname = write('.', 'pad', {'pad.py': 'WIDTH = 3'})\nsys.stdout.buffer.write(open(name, 'rb').read())`;
  const wheel = execFileSync(python, ['-I', '-c', build], {cwd: root, env: {}});
  return serve((request, reply) => {
    reply.setHeader('content-type', 'text/html');
    reply.end(request.url?.endsWith('.whl') ? wheel : '<a href="pad-1-py3-none-any.whl">pad</a>');
  });
}
