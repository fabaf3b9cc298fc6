// Reads a JSON list of {code, places}; prints, for each place in turn, a list of the type that the checker infers.
const ts = require("typescript");
const jobs = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const options = { strict: true, target: ts.ScriptTarget.ESNext, types: [] };
const texts = new Map(jobs.map(({ code }, number) => [`/job${number}.ts`, `export default (${code.replace(/;\s*$/, "")}\n)`]));
const host = ts.createCompilerHost(options);
const read = host.readFile;
host.readFile = (name) => texts.get(name) ?? read(name);
const program = ts.createProgram([...texts.keys()], options, host);
const checker = program.getTypeChecker();

const find = (node, test) => (test(node) ? node : ts.forEachChild(node, (child) => find(child, test)));
const found = jobs.flatMap(({ places }, number) => {
  const own = find(program.getSourceFile(`/job${number}.ts`), ts.isFunctionLike);
  return places.map(([kind, name]) => {
    const declares = kind === "parameter" ? ts.isParameter : ts.isVariableDeclaration;
    const node = own && (kind === "result" ? own : find(own, (each) => declares(each) && each.name.text === name));
    if (!node) return [];
    const type = kind === "result" ? checker.getSignatureFromDeclaration(node).getReturnType() : checker.getTypeAtLocation(node);
    return [checker.typeToString(checker.getBaseTypeOfLiteralType(type))];
  });
});
console.log(JSON.stringify(found));
