// Loaded into Node inside the sandbox. Yarn reads the settings of every parent folder and stops at a file that it
// may not read, so it is given the copy of that file which has no tokens.
if (/yarn[^/]*$/.test(process.argv[1] ?? '')) {
  const fs = require('node:fs');
  const copies = JSON.parse(process.env.HARNESS_SETTINGS_COPIES ?? '{}');
  for (const name of ['readFile', 'readFileSync']) {
    const read = fs[name];
    fs[name] = (path, ...rest) => read(copies[path] ?? path, ...rest);
  }
}
