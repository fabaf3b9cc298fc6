//# a new name captures nothing
var a = 1, b = 2, e = 3, t = 4, value = 5, result = 6;
function f(long, longer) { const inner = x => x + long + a + b; return inner(longer) + e + t + value + result; }
console.log(f(10, 20));
//# temporal dead zone
function f() { try { const r = early + 1; return r; } catch (e) { return e.name; } let early = 1; }
function g() { const peek = () => late; try { peek(); } catch (e) { return e.name; } let late = 2; return late; }
function h(note) { try { return note() === x; } catch (e) { return e.name; } let x = 1; }
function k(n) { switch (n) { case 0: let y = 1; case 1: try { return console.log("first") === y; } catch (e) { return e.name; } } }
function m() { try { for (const z of [console.log("first") === z]) {} } catch (e) { return e.name; } }
console.log(f(), g(), h(() => console.log("called")), k(1), m());
//# default parameters have a scope of their own
function outer() {
  var x = "outer";
  function f(a = () => x) { var x = "inner"; return [a(), x]; }
  function g(y, read = () => y) { var y; const before = y; y = 2; return [before, y, read()]; }
  return [f(), g(1)];
}
console.log(outer());
//# arguments aliases parameters
function f(a) { const set = () => { arguments[0] = 9; return 1; }; return a === set(); }
function g(a) { arguments[0] = 5; return a; }
function h() { const own = function () { return arguments.length; }; const lent = () => arguments.length; return [own(1), lent(1)]; }
console.log(f(1), g(1), h(1, 2, 3));
//# hoisting out of dead code
var v = "global";
function f() { return [v, typeof later]; var v = 1; function later() {} }
function g() { if (false) { var v = 1; } return v; }
function h() { if (true) { return typeof inner; } else { function inner() {} } }
function k() { { function block() { return 1; } } return block(); }
function m() { while (false) { var v; } if (true) { return v; } else { let w = 1; return w; } }
console.log(f(), g(), h(), k(), m());
//# eval and with
function f(secret) { const other = 2, unused = 3; return eval("secret + other + unused"); }
function g(o) { var x = 1; with (o) { x += 1; return [x, (() => x)()]; } }
function h() { var x = 1; return function () { eval("var x = 2, undefined = 3"); return [x, undefined]; }; }
console.log(f(1), g({ x: 10 }), h()());
//# this in a call
const o = { m() { return this === o; }, n: { m() { return this === o.n; } } };
function f() { const m = o.m; return m(); }
function g() { return o.m(); }
function h() { return (o.n.m)(); }
function k() { const tag = o.m; return tag`x`; }
function p() { const n = o.n; return n.m(); }
console.log(f(), g(), h(), k(), p());
//# optional chains
function f(a) { return a?.b.c.d; }
function g(a) { const b = a?.b; return b.c; }
function h(a) { return a?.["b"]["c"]; }
function k(a) { return a?.b(1).c + 1; }
try { g(null); } catch (e) { console.log(e.name); }
console.log(f(null), h(null), k(null), g({ b: { c: 1 } }));
//# directives
function f() { "use strict"; let x = 1; x += 1; return this; }
function g() { "use " + "strict"; return this === undefined; }
function h() { const unused = 1; "use strict"; return this === undefined; }
function k() { ; "use strict"; return this === undefined; }
function m() { if (true) { "use strict"; } return this === undefined; }
console.log(f(), g(), h(), k(), m());
//# reserved words and many names
function f() { const o = { if: 1, "a-b": 2, 1: 3 }; return o["if"] + o["a-b"] + o["1"] + 1["toFixed"](1); }
function g(async, of, get, let_) { for (const x of of) async += x; return async + get + let_; }
console.log(f(), g(1, [2], 3, 4));
//# BigInt
function f() { let n = 1n; n++; n += 1n; for (let i = 0n; i < 2n; i++) n *= 2n; return [n, 7n / 2n]; }
function g(x) { x++; let s = "1"; s++; let u = "1"; u += 1; return [x, s, u]; }
console.log(f(), g(1n), g("2"));
//# __proto__ shorthand
function f() { const __proto__ = { a: 1 }; const o = { __proto__ }; return [Object.keys(o), o.a]; }
console.log(f());
//# dangling else
function f(a, b, c) { if (a) { if (b) return 1; } else return 2; if (c) while (b) { if (a) return 3; else break; } else return 4; return 5; }
function g(a, b, log) { if (a) b && log.push(1); else log.push(2); if (a) b ? log.push(3) : log.push(4); else log.push(5); return log; }
for (const a of [0, 1]) for (const b of [0, 1]) console.log(f(a, b, 0), f(a, b, 1), g(a, b, []));
//# true is not 1
function f() { const t = true; return [t === 1, true + "", typeof false, true.toString(), (true).valueOf(), true ** 2, false || undefined]; }
function g() { let n = 0; while (true) { if (n++) return true; } }
console.log(f(), g());
//# shorthand properties and patterns
function f({ a, b = a, c: [d, ...e], ...rest }) { let x, y; ({ x, y = 2 } = { x: a }); [x, y] = [y, x]; return { a, b, d, e, rest, x, y, [a]: b }; }
console.log(f({ a: 1, c: [2, 3], z: 4 }));
//# automatic semicolons
function f(a, b) {
  let c = a
  ++b
  const d = c
  ;[a, b] = [b, a]
  do c++
  while (c < 3)
  class K { x = 1
    y
    static z = 2
    m() { return this.x } }
  if (a > 100) return
  a + b
  return [a, b, c, d, new K().m(), K.z] // done
}
function g() { return /*
*/ 1 }
console.log(f(1, 2))
//# NaN under negation
function f(a, b) { if (a < b) { return "less"; } else { return "not less"; } }
function g(a) { return a >= 0 ? "yes" : "no"; }
console.log(f(NaN, 1), f(1, NaN), g(NaN), g(undefined));
//# folding is JavaScript's
function f(x) { return [7 / 2, 0.1 + 0.2, (0 - 7) % 3, 7 % (0 - 3), 1 / 0, 0 * (0 - 1), 1 << 31, 1 << 32, 2 ** 3 ** 2, 010 + 1, 9007199254740991 + 2,
  1 / 3e7, "1" + 2, "3" * "4", x + 1 + 2, x - (1 - 3), (1 - 3) ** 2, (1 + 2).toFixed(1), 'a' + "b", "\x41" + "b", 5.5 | 0, 1e21 + 1, -1 + 2]; }
console.log(f("s"), f(1));
//# continue and closures in loops
function f() { const out = []; for (let i = 0; i < 4; i++) { if (i % 2) continue; out.push(i); } return out; }
function g() { const fs = []; for (let i = 0; i < 3; i++) fs.push(() => i); return fs.map(h => h()); }
function h() { let n = 0; outer: for (let i = 0; i < 3; i++) { for (let j = 0; j < 3; j++) { if (j) continue outer; n++; } } return n; }
function k() { let n = 0, step = 1; for (let i = 0; i < 4; i += step) { const step = 3; n += step; } return n; }
function m() { const i = "outer"; for (let i = 0; i < 2; i++) {} for (let i = 0; i < 2; i++) { switch (i) { case 0: continue; } } return i; }
console.log(f(), g(), h(), k(), m());
//# arrows against functions
function f() {
  const Made = function () {}, arrow = () => 1, viaThis = () => this.v, own = function () { return this; };
  const target = function () { return new.target; }, twice = function (a, a) { return a; }, object = () => ({ a: 1 });
  const comma = () => { return 1, 2; };
  let failed = false;
  try { new arrow(); } catch (e) { failed = true; }
  return [typeof new Made(), failed, "prototype" in arrow, viaThis(), own() === this, target(), twice(1, 2), object(), comma()];
}
function g() { return { map: fn => typeof fn.prototype }.map(function () {}); }
console.log(f.call({ v: 3 }), g());
//# functions and classes keep their names
function f(c) {
  const named = () => 1; function declared() {} class Local {} let late; late = function () {};
  const { fallback = () => 1 } = {}; let pick; if (c) pick = () => 1; else pick = () => 2;
  let anon; anon = c ? () => 1 : () => 2;
  return [named.name, declared.name, new Local().constructor.name, late.name, fallback.name, pick.name, anon.name, (function own() {}).name];
}
function g() { const t = () => 1; return t; }
function h() { return () => 1; }
console.log(f(true), g().name, h().name);
//# getters and conversions run once, in order
const log = [];
const o = { get a() { log.push("a"); return 1; }, get b() { log.push("b"); return { n: 1 }; } };
const v = n => ({ valueOf() { log.push(n); return n; }, toString() { log.push("key" + n); return "k"; } });
function f() { const unused = o.a; o.b.n += 1; const x = v(1), y = v(2), m = { k: 1 }; m[x] += 1; return [x < y, o.a === o.b]; }
function g() { let i = 0; const bump = () => ++i; return [i < bump(), i === i++, i < (i = 5)]; }
function h() { const first = o.a; return o.b.n + first; }
console.log(f(), g(), h(), log);
//# precedence and fusing tokens
function f(a, b, c) {
  a -= b - c; a *= b + c; b = b - c - 1; c /= 2 / a;
  if (a || b) c++;
  if (a ?? b) c += 1;
  if (c ? a : b) a = b = 3;
  const t = a + b; return [t * 2, a - -b, a + +b, a++ + ++b, a-- > b, a < !b, /x/ instanceof RegExp, a / /2/.source, 1 .toFixed(), c ? .5 : 1, typeof typeof a];
}
function g(a) { const t = a + 1; return t * 2; }
function h(a) { const t = -a; return t ** 2; }
function k(a, b) { if (!(a && b)) return a, b; else return b, a; }
function m(x) { x === {}.y && x.z; return x in {} ? 1 : 2; }
console.log(f(9, 5, 2), g(1), h(3), k(0, 1), m("p"));
//# shadowed undefined
function f(undefined) { return [undefined, undefined === void 0]; }
function g() { var undefined = 2; return { undefined }; }
console.log(f(1), g());
//# white space in templates and regexes
function f(name) { return [`  a  ${ name }  // b
    ${`${name} `}${ { name }.name }`, /  a [/] b/.source, String.raw`\n  ${name}`, 'it\'s', "a  \
  b", `"x"`, `${name}'y'${name}`]; }
console.log(f("n"));
//# catch parameters and var
function f() { try { throw 1; } catch (e) { var e = 2; var seen = e; } return [e, seen]; }
function g() { var a = 1; { let a = 2; } var a; for (var k in { p: 1 }); return [a, k]; }
function h() { const c = 1; try { c = 2; } catch (e) { return e.name; } }
function k() { const r = [early]; var early = 1; return r; }
console.log(f(), g(), h(), k());
//# classes, generators and async functions
function f(key) {
  let n = 1;
  class A { static s = n++; [key](key) { return key + n; } field = () => n; static { var n = 50; } get g() { return n; } }
  function* count(limit) { for (let i = 0; i < limit; i++) { const got = yield i; if (got) return got; } }
  const wait = async x => await x + 1;
  wait(1).then(value => console.log(value));
  return [new A().m(1), new A().field(), new A().g, [...count(2)]];
}
console.log(f("m"));
//# else with its own declarations
function f(c) { const x = 1; if (c) { return x; } else { const x = 2; c = x; } return [x, c]; }
function g(c) { if (c) return 1; else if (c === 0) return 2; else return 3; }
console.log(f(0), f(1), g(0), g(1), g(null));
