// Reads a list of TypeScript modules; checks each strictly; prints its errors and its JavaScript.
const ts = require("typescript");

const sources = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const options = {
  strict: true,
  noUnusedLocals: true,
  noImplicitReturns: true,
  skipLibCheck: true,
  types: [],
  lib: ["lib.es2022.d.ts"],
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.CommonJS,
  moduleDetection: ts.ModuleDetectionKind.Force,
};
const files = new Map(sources.map((source, index) => [`/${index}.ts`, source]));
files.set("/console.d.ts", "declare const console: { log(...values: unknown[]): void };");
const host = ts.createCompilerHost(options);
const readFile = host.readFile;
host.readFile = (name) => files.get(name) ?? readFile(name);
const program = ts.createProgram([...files.keys()], options, host);

const results = sources.map((_, index) => {
  const file = program.getSourceFile(`/${index}.ts`);
  const problems = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  let js = "";
  program.emit(file, (_name, text) => (js = text));
  return { errors: problems.map((problem) => ts.flattenDiagnosticMessageText(problem.messageText, " ")), js };
});
process.stdout.write(JSON.stringify(results));
