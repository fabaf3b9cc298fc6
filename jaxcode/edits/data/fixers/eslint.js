// Reads {texts, fixers}, and prints for each text what each fixer makes of it. The argument is a node_modules folder.
const load = require("node:module").createRequire(`${process.argv[2]}/`);
const { Linter } = load("eslint");
const { texts, fixers } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));

const linter = new Linter();
const config = (sourceType) => ({
  plugins: { unicorn: load("eslint-plugin-unicorn") },
  linterOptions: { noInlineConfig: true },
  languageOptions: { sourceType },
  rules: Object.fromEntries(fixers.map((name) => [name, "error"])),
});

function versions(text) {
  let messages = linter.verify(text, config("module"));
  if (messages.some((message) => message.fatal)) messages = linter.verify(text, config("commonjs"));
  const fixed = {};
  for (const name of fixers) {
    const fixes = messages.filter((message) => message.ruleId === name && message.fix).map((message) => message.fix);
    let out = "", done = 0;
    for (const { range: [start, end], text: replacement } of fixes.sort((a, b) => a.range[0] - b.range[0])) {
      if (start >= done) [out, done] = [out + text.slice(done, start) + replacement, end];
    }
    if (fixes.length) fixed[name] = out + text.slice(done);
  }
  return fixed;
}

try {
  linter.verify("", config("module"));
} catch (error) {
  console.error(error.message.split("\n")[0]);
  process.exit(1);
}
console.log(JSON.stringify(texts.map((text) => {
  try {
    return versions(text);
  } catch {
    return {}; // a rule that fails on one odd file
  }
})));
