import pytest

from jaxcode.edits.rules import learning
from jaxcode.edits.rules.learning import Shown
from jaxcode.edits.rules.parts import Document
from jaxcode.syntax import languages

JS, TS, PY, CS, TEXT = "javascript", "typescript", "python", "csharp", "text"


def learned(language, *pairs):
    return learning.learn([Shown(*pair, f"example {n}") for n, pair in enumerate(pairs, 1)], language)


def applied(book, code):
    document = Document(code.encode(), languages.syntax_named(book.language))
    places = [place for place in book.places(document) if place.belief > 0.5]
    return book.rewrite(document, places).document.source.decode()


POW = ("y = Math.pow(a, b);", "y = a ** b;")
DROP = ("send(a, b, c);", "send(a, c);")
# A language, one example, some code, and what becomes of it.
CASES = [
    # What is general, and what is not.
    (JS, ("swap(a, b);", "swap(b, a);"), "x = swap(p.q, f(1)); other(a, b);", "x = swap(f(1), p.q); other(a, b);"),
    (
        JS,
        ("console.log(a);", "logger.info(a);"),
        "console.log(); console.log(1, 2); Math.log(x);",
        "logger.info(); logger.info(1, 2); Math.log(x);",
    ),
    (JS, ("console.log(a);", "console.info(a);"), "Math.log(x); console.log(y);", "Math.log(x); console.info(y);"),
    (
        JS,
        ("s.substr(1);", "s.slice(1);"),
        "f(t.u().substr(2), substr(1), s.substr);",
        "f(t.u().slice(2), substr(1), s.substr);",
    ),
    (
        JS,
        ("if (xs.indexOf(x) !== -1) go();", "if (xs.includes(x)) go();"),
        "a = b.c.indexOf(1) !== -1; d = e.indexOf(f) !== 0;",
        "a = b.c.includes(1); d = e.indexOf(f) !== 0;",
    ),
    (
        JS,
        ("x = x + 1;", "x++;"),
        "a.b = a.b + 1; c = d + 1; e = e + 2; f(g = g + 1);",
        "a.b++; c = d + 1; e = e + 2; f(g = g + 1);",
    ),
    (JS, ("x = x + y;", "x += y;"), "a = a * 2; b = b == c; d = d < e;", "a *= 2; b = b == c; d = d < e;"),
    (JS, ("x += y;", "x = x + y;"), "a -= b - c; d[i++] += 1;", "a = a - (b - c); d[i++] += 1;"),
    (JS, ("if (a == b) f();", "if (a === b) f();"), "x = c != d;", "x = c !== d;"),
    (JS, ("var a = 1;", "let a = 1;"), "var b, c = 2\nif (d) var e;\n", "let b, c = 2\nif (d) var e;\n"),
    (
        JS,
        ("var a = 1;", "const a = 1;"),
        "var b; var c = 1; var d = 2; var d = 3;",
        "var b; const c = 1; var d = 2; var d = 3;",
    ),
    (
        JS,
        ("x = load(a);", "x = await load(a);"),
        "load(b).c; await load(d); save(e);",
        "(await load(b)).c; await load(d); save(e);",
    ),
    (
        JS,
        ("parseInt(a);", "parseInt(a, 10);"),
        "parseInt(b + c); parseInt(d, 16); parseInt(...e);",
        "parseInt(b + c, 10); parseInt(d, 16); parseInt(...e);",
    ),
    (
        JS,
        ("open(a, true);", "open(a, false);"),
        "open(b, true); close(b, true); x = true;",
        "open(b, false); close(b, true); x = true;",
    ),
    (
        JS,
        ("assert.equal(a, true);", "assert.ok(a);"),
        "assert.equal(b, true); assert.equal(c, 1);",
        "assert.ok(b); assert.equal(c, 1);",
    ),
    (
        JS,
        ("_.map(xs, f);", "xs.map(f);"),
        "_.map(a || b, (x) => x); _.filter(a, f);",
        "(a || b).map((x) => x); _.filter(a, f);",
    ),
    (
        JS,
        ("a = b[b.length - 1];", "a = b.at(-1);"),
        "c[c.length - 1] = d[d.length - 1] + e[f.length - 1];",
        "c[c.length - 1] = d.at(-1) + e[f.length - 1];",
    ),
    (JS, ("a['b'];", "a.b;"), "c['d'] = c['e-f'] + c['1'] + c[g];", "c.d = c['e-f'] + c['1'] + c[g];"),
    (
        JS,
        ("f(function (a) { g(a); });", "f((a) => { g(a); });"),
        "h(function () { this.x(); }, function r() { r(); }, function s(b) {});",
        "h(function () { this.x(); }, function r() { r(); }, (b) => {});",
    ),
    (
        JS,
        ("f = () => { return a; };", "f = () => a;"),
        "g = () => { return {a: 1}; }; if (b) { return c; }",
        "g = () => ({a: 1}); if (b) { return c; }",
    ),
    (JS, ("y = !a ? b : c;", "y = a ? c : b;"), "f(!p ? 1 : g(), !q);", "f(p ? g() : 1, !q);"),
    (
        JS,
        ("if (1 === a) f();", "if (a === 1) f();"),
        "x = 'b' === c; y = c === 2; z = 1 - d;",
        "x = c === 'b'; y = c === 2; z = 1 - d;",
    ),
    (
        JS,
        ("if (a) b();", "if (a) { b(); }"),
        "while (c) d(); if (e) { f(); } g();",
        "while (c) { d(); } if (e) { f(); } g();",
    ),
    (
        JS,
        ("x = new Array(a, b);", "x = [a, b];"),
        "f(new Array(1, 2, 3), new Array(4));",
        "f([1, 2, 3], new Array(4));",
    ),
    (
        JS,
        ("a = typeof b === 'undefined';", "a = b === undefined;"),
        "typeof c === 'string' || typeof d === \"undefined\";",
        "typeof c === 'string' || d === undefined;",
    ),
    (
        JS,
        ("f(oldName);", "f(newName);"),
        "let oldName = 1; g({oldName}, a.oldName);",
        "let newName = 1; g({oldName: newName}, a.oldName);",
    ),
    (JS, ('<Old a="1">x</Old>;', '<New a="1">x</New>;'), "<Old>{y}</Old>;", "<New>{y}</New>;"),
    (
        TS,
        ("let a: Array<string> = [];", "let a: string[] = [];"),
        "let b: Array<T>, c: Array<A | B>, d: Set<T>;",
        "let b: T[], c: (A | B)[], d: Set<T>;",
    ),
    (
        PY,
        ("if d.has_key(k):\n    pass\n", "if k in d:\n    pass\n"),
        "x = not a.b.has_key(c or d) + 1\n",
        "x = not ((c or d) in a.b) + 1\n",
    ),
    (
        PY,
        ("a = x == None\n", "a = x is None\n"),
        "f(b == None, c == 1, d != None)\n",
        "f(b is None, c == 1, d is not None)\n",
    ),
    (
        PY,
        ("if len(a) == 0:\n    f()\n", "if not a:\n    f()\n"),
        "b = len(c.d) == 0 and len(e) == 1\n",
        "b = not c.d and len(e) == 1\n",
    ),
    (
        PY,
        ("requests.get(u)\n", "requests.get(u, timeout=5)\n"),
        "requests.get(a, b=1)\nrequests.get(a, timeout=1)\nd.get(k)\n",
        "requests.get(a, b=1, timeout=5)\nrequests.get(a, timeout=1)\nd.get(k)\n",
    ),
    (
        PY,
        ("self.assertEqual(a, b)\n", "assert a == b\n"),
        "self.assertEqual(f(), x or y)\nself.assertEqual(a, b, msg=c)\n",
        "assert f() == (x or y)\nself.assertEqual(a, b, msg=c)\n",
    ),
    (PY, ("super(A, self).f()\n", "super().f()\n"), "super(Other, self).__init__(x)\n", "super().__init__(x)\n"),
    (
        PY,
        ("log.warn('a')\n", "log.warning('a')\n"),
        "self.logger.warn(b, c)\nwarnings.warn(d)\n",
        "self.logger.warning(b, c)\nwarnings.warn(d)\n",
    ),
    (
        PY,
        ("class A(object):\n    pass\n", "class A:\n    pass\n"),
        "class B(object):\n    x = 1\nclass C(D):\n    pass\n",
        "class B:\n    x = 1\nclass C(D):\n    pass\n",
    ),
    (
        PY,
        ("a = set([x for x in y])\n", "a = {x for x in y}\n"),
        "b = set([f(k) for k in z if k])\n",
        "b = {f(k) for k in z if k}\n",
    ),
    (
        CS,
        ("x = x + 1;", "x++;"),
        "class A { void F() { n = n + 1; m = k + 1; } }",
        "class A { void F() { n++; m = k + 1; } }",
    ),
    (
        CS,
        ("if (xs.Count() > 0) F();", "if (xs.Any()) F();"),
        "var a = b.C().Count() > 0 && d.Count() > 1;",
        "var a = b.C().Any() && d.Count() > 1;",
    ),
    (
        CS,
        ("a.Where(x => x.B).First();", "a.First(x => x.B);"),
        "var c = d.Where(p).First(); e.Select(p).First();",
        "var c = d.First(p); e.Select(p).First();",
    ),
    (CS, ("Assert.AreEqual(a, b);", "Assert.Equal(a, b);"), "Assert.AreEqual(1, F(2));", "Assert.Equal(1, F(2));"),
    (
        JS,
        ("x = 'a' + b;", "x = `a${b}`;"),
        "f(a + b + 'c' + (d ? 1 : 2) + '', a + b, '`' + c);",
        "f(`${a + b}c${d ? 1 : 2}`, a + b, '`' + c);",
    ),
    (PY, ("x = 'a' + b\n", "x = f'a{b}'\n"), 'f(a + "\'" + c.d + "e", "{" + a)\n', 'f(f"{a}\'{c.d}e", "{" + a)\n'),
    (CS, ('x = "a" + b;', 'x = $"a{b}";'), 'F("c" + d + "e" + (f ? 1 : 2));', 'F($"c{d}e{(f ? 1 : 2)}");'),
    (
        JS,
        ("y = a !== b ? c : d;", "y = a === b ? d : c;"),
        "f(p != q ? 1 : 2, p == q ? 3 : 4);",
        "f(p == q ? 2 : 1, p == q ? 3 : 4);",
    ),
    (JS, ("f(xs.indexOf(x) === -1);", "f(!xs.includes(x));"), "a = b.indexOf(c) !== -1;", "a = b.includes(c);"),
    (
        JS,
        ("if (a) { return b; } else { c(); }", "if (a) { return b; } c();"),
        "if (d) { e(); } else { f(); }",
        "if (d) { e(); } else { f(); }",
    ),
    (
        JS,
        ("res.end(a);", "return res.end(a);"),
        "function f() { res.end(); return res.end(1); }",
        "function f() { return res.end(); return res.end(1); }",
    ),
    (PY, ("v = '2.2.2'\n", "v = '2.2.3'\n"), "v = '2.2.2'\nw = '2.2.2.2'\n", "v = '2.2.3'\nw = '2.2.2.2'\n"),
    (
        CS,
        ("int F() { return a; }", "int F() => a;"),
        "class A { public B G(int x) { return x + 1; } }",
        "class A { public B G(int x) => x + 1; }",
    ),
    (
        CS,
        ("Foo a = new Foo();", "var a = new Foo();"),
        "class A { Foo b = new Foo(); void F() { Bar c = new Bar(1); IBar d = new Bar(); } }",
        "class A { Foo b = new Foo(); void F() { var c = new Bar(1); IBar d = new Bar(); } }",
    ),
    (TEXT, ("The `http3` library.", "The `httpx` library."), "Use `http3`, not http3.", "Use `httpx`, not http3."),
    (
        PY,
        ("x = 'a %s' % b", "x = f'a {b}'"),
        "f('%s, %s' % (c, d.e), '%d' % g, h % i)",
        "f(f'{c}, {d.e}', '%d' % g, h % i)",
    ),
    (
        PY,
        ("x = 'a {}'.format(b)", "x = f'a {b}'"),
        'f("{0}: {1}".format(c, d()), "{1}{0}".format(e, g), "{:3}".format(h))',
        'f(f"{c}: {d()}", "{1}{0}".format(e, g), "{:3}".format(h))',
    ),
    (
        CS,
        ('x = string.Format("a {0}", b);', 'x = $"a {b}";'),
        'F(string.Format("{0}-{1}", c, d ? 1 : 2));',
        'F($"{c}-{(d ? 1 : 2)}");',
    ),
    (
        CS,
        ("Console.WriteLine(a);", "log.Info(a);"),
        "Console.WriteLine(1, 2); Console.Write(3);",
        "log.Info(1, 2); Console.Write(3);",
    ),
    (
        JS,
        ("console.log(a);", "logger.log(a);"),
        "console.log(1); console.error(2);",
        "logger.log(1); console.error(2);",
    ),
    (
        JS,
        ("api.get(a);", "client.fetch(a);"),
        "api.get(1); api.post(2); map.get(3);",
        "client.fetch(1); api.post(2); map.get(3);",
    ),
    (CS, ("F(a == null);", "F(a is null);"), "F(b.C == null, d == 1);", "F(b.C is null, d == 1);"),
    (PY, ("for k in d.keys(): f()", "for k in d: f()"), "for a in b.keys(): x = e.keys()", "for a in b: x = e.keys()"),
    (PY, ("for i in range(len(a)):\n    f(a[i])", "for x in a:\n    f(x)"), "g(a[i])", "g(a[i])"),
    (
        PY,
        ("try: f()\nexcept: g()", "try: f()\nexcept Exception: g()"),
        "try: a\nexcept A: b\nexcept: c",
        "try: a\nexcept A: b\nexcept Exception: c",
    ),
    (JS, ("x = a && a.b;", "x = a?.b;"), "f(u.v && u.v.w, p && q.r);", "f(u.v?.w, p && q.r);"),
    (
        JS,
        ("$(a).click(f);", "$(a).on('click', f);"),
        "$(b).click(g); $(c).click(); el.click(h);",
        "$(b).on('click', g); $(c).click(); el.click(h);",
    ),
    (
        JS,
        ("const a = require('a');", "import a from 'a';"),
        "const b = require('b');\n{ const c = require('c'); }",
        "import b from 'b';\n{ const c = require('c'); }",
    ),
    (
        JS,
        ('<a tabindex="x" />;', '<a tabIndex="x" />;'),
        '<div id="a" tabindex={b}>t</div>;',
        '<div id="a" tabIndex={b}>t</div>;',
    ),
    # Parentheses.
    (
        JS,
        POW,
        "Math.pow(a + 1, -b); Math.pow(-a, 2); Math.pow(a, b).toFixed(); 2 * Math.pow(a + 1, 2);",
        "(a + 1) ** -b; (-a) ** 2; (a ** b).toFixed(); 2 * (a + 1) ** 2;",
    ),
    (JS, ("y = Math.pow(a + 1, 2);", "y = (a + 1) ** 2;"), "Math.pow(b, 2);", "b ** 2;"),
    (JS, ("a = b || c;", "a = b ?? c;"), "d = e && f || g;", "d = (e && f) ?? g;"),
    (
        JS,
        ("a = !!b;", "a = Boolean(b);"),
        "function f() { return!!(c && d); }",
        "function f() { return Boolean(c && d); }",
    ),
    # Nesting.
    (JS, POW, "Math.pow(Math.pow(a, b), Math.pow(c, d));", "(a ** b) ** c ** d;"),
    (JS, ("a.old(b);", "a.fresh(b);"), "x.old(y.old(1)).old(2);", "x.fresh(y.fresh(1)).fresh(2);"),
    (JS, ("f(a);", "g(f(a));"), "f(f(b));", "g(f(g(f(b))));"),
    # Commas.
    (JS, DROP, "send(\n  1,\n  2,\n  3,\n);\nsend(x,y,z);", "send(\n  1,\n  3,\n);\nsend(x,z);"),
    (
        JS,
        ("f({a: 1, debug: true});", "f({a: 1});"),
        "f({debug: true, b: 2}); f({ debug: true }); f({c, debug: true,});",
        "f({b: 2}); f({}); f({c,});",
    ),
    (
        PY,
        ("f(a)\n", "f(a, strict=True)\n"),
        "f()\nf(\n    b,\n)\n",
        "f(strict=True)\nf(\n    b,\n    strict=True,\n)\n",
    ),
    # Comments, and what is no code.
    (
        JS,
        POW,
        "// Math.pow(a, b)\ns = 'Math.pow(a, b)' + `Math.pow(a, b) ${Math.pow(c, d)}`;",
        "// Math.pow(a, b)\ns = 'Math.pow(a, b)' + `Math.pow(a, b) ${c ** d}`;",
    ),
    (JS, ("a.old(b);", "a.fresh(b);"), "x /* 1 */ . old ( y, // 2\n z );", "x /* 1 */ . fresh ( y, // 2\n z );"),
    (JS, POW, "f(Math.pow(a /* base */, b));", "f(a ** b /* base */);"),
    (
        JS,
        POW,
        "{\n  return Math.pow(\n    a, // base\n    b, // power\n  );\n}",
        "{\n  // base\n  // power\n  return a ** b;\n}",
    ),
    (
        PY,
        ("f(a, b)\n", "f(a)\n"),
        "if x:\n    f(\n        c,  # one\n        d,\n    )\n",
        "if x:\n    f(\n        c,  # one\n    )\n",
    ),
    (
        JS,
        ("f('http://a.org/x');", "f('https://a.org/x');"),
        "g('http://b.org', http); // http://c",
        "g('https://b.org', http); // http://c",
    ),
    (JS, ("f(); // teh end", "f(); // the end"), "/* teh start */ teh('teh');", "/* the start */ teh('teh');"),
    # Statements, indentation and line ends.
    (
        JS,
        ("a();\nconsole.log(b);\n", "a();\n"),
        "{\n  console.log(1, 2);\n  c(); console.log(3); // d\n  if (e) console.log(4);\n  console.warn(5);\n}\n",
        "{\n  c(); // d\n  if (e) {}\n  console.warn(5);\n}\n",
    ),
    (PY, ("a()\nprint(b)\n", "a()\n"), "def f():\n    print(1)\n    print(2)\nprint(3)\n", "def f():\n    pass\n"),
    (
        JS,
        ("xs.forEach((x) => {\n  f(x);\n});\n", "for (const x of xs) {\n  f(x);\n}\n"),
        "{\n\tys.forEach((y) => {\n\t\tg(y);\n\t\th(y);\n\t});\n\tzs.forEach((z) => { return; });\n}\n",
        "{\n\tfor (const y of ys) {\n\t\tg(y);\n\t\th(y);\n\t}\n\tzs.forEach((z) => { return; });\n}\n",
    ),
    (
        JS,
        ("if (a) b();\n", "if (a) {\n  b();\n}\n"),
        "{\r\n    if (c) d(`x\r\ny`, {\r\n        e,\r\n    });\r\n}\r\n",
        "{\r\n    if (c) {\r\n        d(`x\r\ny`, {\r\n            e,\r\n        });\r\n    }\r\n}\r\n",
    ),
    (
        PY,
        ("save(a)\n", "with lock:\n    save(a)\n"),
        "def f():\n  save(\n    b,\n  )\n  load(c)\n  with lock:\n    save(d)\n",
        "def f():\n  with lock:\n    save(\n      b,\n    )\n  load(c)\n  with lock:\n    save(d)\n",
    ),
    (
        PY,
        ("t = a\na = b\nb = t\n", "a, b = b, a\n"),
        "def f():\n    g()\n    tmp = x[0]\n    x[0] = y\n    y = tmp\n    h()\n",
        "def f():\n    g()\n    x[0], y = y, x[0]\n    h()\n",
    ),
    (
        JS,
        ("const s = connect(a);\n", "const s = connect(a);\ns.start();\n"),
        "{\n  const t = connect(b);\n  const u = other(c);\n}\n",
        "{\n  const t = connect(b);\n  t.start();\n  const u = other(c);\n}\n",
    ),
    (
        JS,
        ("if (a) { return b; } else { return c; }", "return a ? b : c;"),
        "function f() { if (p) { return 1; } else { return g(); } }",
        "function f() { return p ? 1 : g(); }",
    ),
    (PY, ("save(a)\n", "save(a)\nflush(a)\n"), "if x: save(b)\nsave(c)\n", "if x: save(b)\nsave(c)\nflush(c)\n"),
    (
        CS,
        ("Foo a = new Foo();", "Foo a = new();"),
        "class A { List<B> c = new List<B>(1); object d = new Foo(); }",
        "class A { List<B> c = new(1); object d = new Foo(); }",
    ),
    (
        CS,
        ("foreach (T a in b) F();", "foreach (var a in b) F();"),
        "class A { void G() { foreach (T c in d) H(); } }",
        "class A { void G() { foreach (var c in d) H(); } }",
    ),
    # Imports.
    (
        PY,
        ("import os\nos.path.exists(a)\n", "import os\nfrom pathlib import Path\nPath(a).exists()\n"),
        '"""Doc."""\nimport os\n\nos.path.exists(b)\nos.path.exists(c)\n',
        '"""Doc."""\nimport os\nfrom pathlib import Path\n\nPath(b).exists()\nPath(c).exists()\n',
    ),
    (
        PY,
        ("old(a)\n", "from m import new\nnew(a)\n"),
        "from m import other, new\nold(b)\n",
        "from m import other, new\nnew(b)\n",
    ),
    (
        PY,
        ("old(a)\n", "from m import new\nnew(a)\n"),
        "from elsewhere import new\nold(b)\n",
        "from elsewhere import new\nold(b)\n",
    ),
    (PY, ("old(a)\n", "from m import new\nnew(a)\n"), "#!/bin/python\nunrelated()\n", "#!/bin/python\nunrelated()\n"),
    (
        JS,
        ("import { a } from 'm';\nold(a);\n", "import { a, fresh } from 'm';\nfresh(a);\n"),
        "// Licence\r\n\r\nold(1);\r\n",
        "// Licence\r\n\r\nimport { fresh } from 'm';\r\nfresh(1);\r\n",
    ),
    (
        JS,
        ("const old = require('o');\nold(a);\n", "const fresh = require('f');\nfresh(a);\n"),
        "'use strict';\nconst old = require('o');\nold(1);\n",
        "'use strict';\nconst fresh = require('f');\nfresh(1);\n",
    ),
    (
        JS,
        ("import old from 'o';\nold(a);\n", "import fresh from 'f';\nfresh(a);\n"),
        "import old from 'o';\nold(1);\nold.x;\n",
        "import old from 'o';\nimport fresh from 'f';\nfresh(1);\nold.x;\n",
    ),
    (
        JS,
        ("import a from 'old-lib';\n", "import a from 'new-lib';\n"),
        "import { b } from \"old-lib\";\nf('old-lib');\nimport c from 'c';\n",
        "import { b } from \"new-lib\";\nf('old-lib');\nimport c from 'c';\n",
    ),
    (
        CS,
        ("var n = a.Count > 0;", "using System.Linq;\nvar n = a.Any();"),
        "using System;\nclass A { bool F() => b.Count > 0; }\n",
        "using System;\nusing System.Linq;\nclass A { bool F() => b.Any(); }\n",
    ),
    # Prose.
    (
        TEXT,
        ("It rained; however, we left.", "It rained. However, we left."),
        "It snowed; however, no.",
        "It snowed. However, no.",
    ),
    (
        TEXT,
        ("It rained, whereupon we left.", "It rained. We left."),
        "It fell, whereupon\nthey ran.",
        "It fell.\nThey ran.",
    ),
    (
        TEXT,
        ("We utilize a tool.", "We use a tool."),
        "Utilize it; they utilize\nthem, `utilize` and utilizes.",
        "Use it; they use\nthem, `utilize` and utilizes.",
    ),
    (
        TEXT,
        ("I came in order to see.", "I came to see."),
        "Go in order\nto win. In order to win, go. Keep them in order.",
        "Go\nto win. To win, go. Keep them in order.",
    ),
    (TEXT, ("It is very good.", "It is good."), "A very big one. Very nice. Every day.", "A big one. Nice. Every day."),
    (TEXT, ("It rose 5 percent today.", "It rose 5% today."), "By 12 percent.", "By 12%."),
    (TEXT, ("Send an e-mail now.", "Send an email now."), "E-mail me, or e-mail é.", "Email me, or email é."),
    (TEXT, ("However we go.", "However, we go."), "However it ends. However, no.", "However, it ends. However, no."),
    (
        TEXT,
        ("Use github here.", "Use GitHub here."),
        "On github, not https://github.com/x.",
        "On GitHub, not https://github.com/x.",
    ),
    (TEXT, ("It is a apple.", "It is an apple."), "Eat a apple and a pear.", "Eat an apple and a pear."),
]


@pytest.mark.parametrize(("language", "example", "code", "wanted"), CASES, ids=[case[1][0][:30] for case in CASES])
def test_one_example(language, example, code, wanted):
    book = learned(language, example)
    assert applied(book, code) == wanted, str(book)
    assert applied(book, example[0]) == example[1]
