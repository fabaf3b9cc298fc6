// node minify.js terser|esbuild: reads a JSON list of [code, language]; prints the minified codes and the time taken.
const minifiers = {
  terser: (code) => require("terser").minify_sync(code).code,
  esbuild: (code, language) =>
    require("esbuild").transformSync(code, { minify: true, loader: language === "typescript" ? "ts" : "jsx" }).code,
};
const inputs = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const minifyAll = () =>
  inputs.map(([code, language]) => {
    try {
      return minifiers[process.argv[2]](code, language);
    } catch {
      return null;
    }
  });

let codes;
let seconds = Infinity;
for (let pass = 0; pass < Number(process.argv[3] ?? 1); pass++) {
  const start = performance.now();
  codes = minifyAll();
  seconds = Math.min(seconds, (performance.now() - start) / 1000);
}
process.stdout.write(JSON.stringify({ codes, seconds }));
