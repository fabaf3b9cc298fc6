//# narrowing, assertions and never
type Shape = { kind: "square"; side: number; ok: true } | { kind: "circle"; radius: number; ok: false };
function fail(why: string): never { throw new Error(why) }
function check(value: unknown): asserts value { if (!value) fail("no") }
function isText(value: unknown): value is string { return typeof value === "string" }
function area(shape: Shape, name: string | undefined, other: number | null): number {
  if (name === undefined) fail("name")
  check(other)
  let scale = 2 * 3
  const fixed = 1 + 2
  if (fixed === 4) scale += 1
  if (shape.ok === true) { scale = scale * shape.side } else { scale = scale * shape.radius }
  for (let i = 0; i < name.length; i++) scale += other
  return isText(name) ? scale + name.length : 0
}
console.log(area({ kind: "square", side: 2, ok: true }, "ab", 1))
//# contextual types
interface Options {
  mode: "fast" | "slow"
  pair: [number, string],
  run(x: number): number;
  readonly [key: `data-${string}`]: unknown
}
function make(fast: boolean): Options {
  if (fast) return { mode: "fast", pair: [1, "a"], run: x => x + 1 }
  return { mode: "slow", pair: [2, "b"], run(x) { return x - 1 } }
}
function wide(): { a: number } { const extra = { a: 1, b: 2 }; return extra }
function forever(): number { let n = 0; while (true) { if (n++ > 2) return n } }
console.log(make(true).run(1), make(false).pair, wide(), forever())
//# typeof, generics and overloads
function outer(seed: number) {
  const base = { seed }
  const copy: typeof base = { ...base }
  function pick(x: string): string
  function pick(x: number): number
  function pick(x: any) { return x }
  const same = <T,>(x: T): T => x
  const double = (n: number): number => { return n * 2 }
  const nested: Array<Array<number>> = [[1]]
  let maybe: number | undefined = nested[0]![0]
  maybe! += 1
  const a = 1, b = 2
  return [copy, pick("a"), same<number>(1), double(2), maybe, b > a, b > (a), a < (b as number), <number>a + 1]
}
console.log(outer(3))
//# classes, enums and namespaces
abstract class Base { abstract size(): number
  protected note?: string
  constructor(public label: string, private readonly extra = 1) {}
  more() { return this.extra }
}
class Box extends Base {
  items: number[] = []
  constructor(label: string) { super(label); this.items.push(1) }
  size() { let total = 0; for (const item of this.items) total += item; return total }
}
namespace Space { export const shown = 1; const hidden = 2; export function sum() { return shown + hidden } }
function local() {
  const First = 10
  enum Level { First = 1 + 1, Second = First + 1 }
  return [Level.Second, Level[2], First]
}
export default function () { return 1 }
export const { label } = new Box("b")
console.log(new Box("a").size(), new Box("a").more(), label, Space.sum(), Space.shown, local())
//# comments that the checker obeys
function f(n: number) {
  // @ts-expect-error
  const text: string = n
  return text + 1
}
function g(n: number) { const doubled = n * 2; return doubled + 1 }
console.log(f(1), g(2))
