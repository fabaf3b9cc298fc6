// Reads a list of programs; runs each in a context of its own; prints what each logged and how it ended.
const { inspect } = require("node:util");
const vm = require("node:vm");

async function run(code) {
  const log = [];
  const console = {
    log: (...values) => log.push(values.map((value) => inspect(value, { depth: 6 })).join(" ")),
    assert(truth) {
      if (!truth) throw new Error("assertion failed");
    },
  };
  try {
    vm.runInNewContext(code, { console, require, exports: {} }, { timeout: 60000, microtaskMode: "afterEvaluate" });
    return { log, error: null };
  } catch (error) {
    return { log, error: `${error?.name}: ${error?.message}` };
  }
}

(async () => {
  const results = [];
  for (const code of JSON.parse(require("node:fs").readFileSync(0, "utf8"))) results.push(await run(code));
  process.stdout.write(JSON.stringify(results));
})();
