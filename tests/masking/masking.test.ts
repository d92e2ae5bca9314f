import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { MASK, Masker } from "../../src/access/masking/masker.ts";
import { kindOfFile } from "../../src/access/masking/text-kinds.ts";
import { finished, matching, openDock } from "../support/dock.ts";

// Made up here, in each service's format.
const filler = (length: number) => "a1B2c3D4".repeat(20).slice(0, length);
const GITHUB = `ghp_${filler(36)}`;
const PRIVATE_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString()
  .trim();
const KEY_LINES = PRIVATE_KEY.split("\n");
const mask = (text: string) => new Masker(true).text(text);

test.each([
  ["token: ", GITHUB, " ok"],
  ["", `github_pat_${filler(82)}`, ""],
  ["", `npm_${filler(36)}`, ""],
  ["", `xoxb-1234567890-${filler(24)}`, ""],
  ["key ", `sk-ant-api03-${filler(40)}`, "."],
  ["", `sk-proj-${filler(48)}`, ""],
  ["", `sk_live_${filler(24)}`, ""],
  ["", `AKIA${filler(16).toUpperCase()}`, ""],
  ["aws_secret_access_key = ", filler(40), "\n"],
  ["", `AIza${filler(35)}`, ""],
  ["", `eyJ${filler(20)}.eyJ${filler(30)}.${filler(43)}`, ""],
  ["> Authorization: Bearer ", filler(20), ""],
  ["postgres://app:", "p@ss%20word", "@db.internal:5432/shop"],
  ["redis://:", "hunter2", "@localhost"],
  ["export DB_PASSWORD='", "correcthorse", "'"],
  ['{ "apiKey": "', filler(16), '" }'],
  ['"access_token": "', `ya29.${filler(40)}`, '"'],
  ["password: ", "Xk29fj.q0$Lm77", ""],
  ['"password": "', "correcthorsebattery", '"'],
  ['"password": "', "Sunshine", '"'],
  ["PASSWORD='", "correct horse battery", "'"],
  ["SECRET_KEY_BASE=", filler(40), ""],
  ["DB_PASS=", "Xk29fjq0Lm", ""],
  ["Your token: ", "9f86d081884c7d65", "."],
  ["postgres://u:", "ab/cd1234", "@db/x"],
  ["client-key-data: ", filler(80), ""],
  ["1\t", KEY_LINES.slice(0, 5).join("\n     2\t"), "\n$ ls"],
  ["before\n", PRIVATE_KEY, "\nafter"],
  ['"private_key": "', PRIVATE_KEY.replaceAll("\n", "\\n"), '"'],
  ["$ head -n 5 key\n", KEY_LINES.slice(0, 5).join("\n"), "\n$ ls"],
  ["$ tail -n 5 key\n", KEY_LINES.slice(-5).join("\n"), "\n$ ls"],
  ["// secretlint-disable\n", GITHUB, ""],
  ["APP_KEY=", `base64:${filler(43)}=`, "\nAPP_DEBUG=true"],
  ["ENCRYPTION_KEY=", filler(32), ""],
  ["API_KEY_PROD=", "abcdefgh", ""],
  ["MAILGUN_KEY=", filler(32), ""],
  ["DB_PASSWORD_EU=", "orange&winter48!", " # rotated"],
  ["AWS_SECRET_ACCESS_KEY=", `/${filler(39)}`, ""],
  ["SECRET_KEY=", "django-x&k(3;a,b)q$w", "\n"],
  ["ADMIN_PASSWORD=", "$2b$10$N9qo8uLOickgx2ZMRZoMye", ""],
  ["DB_PASSWORD=", "48151623", ""],
  ["DB_PASSWORD=", "Summer.Rain2024", "\n"],
  ["DB_PASSWORD=", "p4ss(word)", "\n"],
  ["DB_PASSWORD=", "s3cr3t[1]", "\n"],
  ["DB_PASSWORD=", "/Winter2024", "\n"],
  ["DB_PASSWORD=", "yourmother", "\n"],
  ["export JWT_SECRET=", "super.secret.value", "\n"],
  ["./.env:12:APP_KEY=", "ab&cd;ef", ""],
  ["+SESSION_SECRET=", "{ab&cd;ef", ""],
  ['declare -x PGPASSWORD="', 'ab\\"cd ef', '"'],
  ["$ DB_PASS=", "ab&cd1234", " npm start"],
  ['  "POSTGRES_PASSWORD=', "ab&cdefg", '",'],
  ["  POSTGRES_PASSWORD: ", "orangecastle", "\n"],
  ["  password: ", "ab&cd(12)x", "\n"],
  ["mysql --password=", "ab&cd1234", " shop"],
  ["Server=db;Password=", "ab&cd1234", ";Encrypt=true"],
  ["GET /v1?page=2&api_key=", filler(20), "&sort=name"],
  ["<password>", "ab&cd1234", "</password>"],
  ["define( 'DB_PASSWORD', '", "orangecastle", "' );"],
  ["'secret' => '", filler(20), "',"],
  ['API_KEY: str = "', filler(20), '"'],
  ['os.environ["API_KEY"] = "', filler(20), '"'],
  ['{\\"token\\":\\"', filler(20), '\\"}'],
  ["- name: DB_PASSWORD\n  value: ", "orangecastle", "\n"],
  ["//registry.example.org/:_authToken=", filler(36), ""],
])("a secret after %j is masked, and nothing around it", (before, secret, after) => {
  expect(mask(before + secret + after)).toBe(before + MASK + after);
});

test.each([
  "commit 3f786850e387550fdab836ed7e6dc881de23001b",
  "const token = readToken2(source);",
  "password: string;",
  "API_KEY=$OTHER_KEY GITHUB_TOKEN=${{ secrets.TOKEN }}",
  "const secret = process.env.S3_SECRET;",
  "https://user@example.org:8080/a@b and git@example.org:me/repo.git",
  "disk-usage-report-for-the-year-2026 sk-learn-is-a-library-for-python",
  "error: Unexpected token: Uint8Array",
  "const token = base64Token;",
  "http://localhost:3000?email=bob@example.com",
  "MAX_TOKEN=100000",
  "secret: my-app-tls-v2",
  "pod/sk-worker-7d9f8b6c5d-x2x4k-blue",
  "max_tokens: 100000000",
  "-----BEGIN PUBLIC KEY-----",
  '"forgotPassword": "Forgot your password?",',
  '"password": "Contraseña", "newPassword": "Neues Kennwort", "password": "密码不能为空请重新输入"',
  "password: 'required|min:8',",
  'NewPassword: "new-password",',
  "API_KEY=os.getenv('API_KEY')",
  "SECRET_KEY=settings.SECRET_KEY",
  "API_TOKEN=config.apiToken",
  "API_KEY=yourapikey",
  "login(user=name, password=input2)",
  "const password = field1;",
  'const url = base + "?token=" + token2 + "&page=1";',
  "if (password==other2) return",
  'lastToken = "?NoLineTerminatorHere";',
  'TOKEN_KEY = "auth_token"',
  "SSL_KEY=/etc/ssl/private/shop.key PWD=/home/ada",
  "DB_PASSWORD_FILE=/run/secrets/db",
  "API_KEY=your-api-key-here",
  "GITHUB_TOKEN=$(gh auth token)",
  "postgres://user:password@localhost/shop",
  "key: 3f786850e387550fdab836ed7e6dc881de23001b",
])("ordinary text stays: %s", (text) => {
  expect(mask(text)).toBe(text);
});

test.each([
  [".env.local", "db_password=", "correct horse battery", " # mine"],
  ["config.yml", "password: ", "orangecastle", ""],
  ["config.json", '{ "password": "', "Sunshine", '" }'],
  ["config.json", '{ "password": "', "blueHorseStaple", '" }'],
  ["config.json", '{ "password": "', "Sonnenblümchen", '" }'],
  ["config.json", '{ "password": "', "Correct horse battery", '" }'],
  ["appsettings.json", '"SmtpPassword": "', "MyPassword!", '",'],
  ["appsettings.json", '"Default": "Server=db;Password=', "Sunshine", ';Encrypt=true"'],
  ["config.yml", "  password: ", "Sunshine", "\n"],
  ["config.yml", "db: { user: app, password: ", "blueHorseStaple", " }"],
  ["config.toml", 'db_password = "', "compass-rose", '"'],
  ["app.properties", "spring.datasource.password=", "blueHorseStaple", "\n"],
  ["web.config", '<network password="', "Sunshine", '" />'],
  ["my.cnf", "password = ", "orangecastle", ""],
  ["compose.yaml", "JWT_SECRET: ", "orange-castle", ""],
  ["settings.py", "SECRET_KEY = '", "django-insecure-2-azhr8dezmfe(bat#jq#))dmyju-+$yc$&34^cm9", "'"],
  ["db.js", 'connect({ password: "', "orangecastle", '" })'],
  ["deploy.py", 'os.system("DB_PASSWORD=', "hunter22", ' ./run")'],
  ["notes.md", "export DB_PASSWORD=", "orangecastle", ""],
  ["db.test.js", 'const apiKey = "', filler(24), '";'],
])("in a file named %s, the value after %j is masked", (name, before, secret, after) => {
  const text = before + secret + after;
  expect(new Masker(true).slice(text, 0, text.length, kindOfFile(name))).toBe(before + MASK + after);
});

test.each([
  ["app.py", "password = orangecastle\nDB_PASSWORD=password2\n"],
  ["types.ts", "password: Base64String\n"],
  ["db.test.js", 'login({ password: "orangecastle" })'],
  ["locales/nl.json", '"password": "wachtwoord"'],
  ["locales/es.json", '"password": "Contraseña", "forgotPassword": "Forgot your password?"'],
  ["i18n/lt.json", '"password": "Slaptažodis"'],
  ["es.json", '"password": "Contraseña", "newPassword": "Nueva contraseña"'],
  ["en.json", '"password": "Password", "forgotPassword": "Forgot your password?"'],
  ["rules.json", '"password": "required|min:8"'],
  ["config.yml", "password: !secret database\n"],
  ["form.ts", 'const fields = { password: "newPassword" };\nlogin({ password: typedPassword });'],
  ["package.json", '"generate-password": "^1.17.1"'],
])("in a file named %s, %j stays", (name, text) => {
  expect(new Masker(true).slice(text, 0, text.length, kindOfFile(name))).toBe(text);
});

test("a read and a diff judge by the file's name", async () => {
  const text = "password=orangecastle\nport=1";
  const { call } = openDock("bash", { files: { "api/a.ini": text, "api/a.py": text } });
  for (const [path, line] of [
    ["a.ini", `password=${MASK}`],
    ["a.py", "password=orangecastle"],
  ]) {
    expect((await call("file_read", { path })).text).toBe(`${line}\nport=1\n`);
    const { change } = await call("file_edit", { path, old_text: "1", new_text: "2" });
    expect(change.hunks[0].lines[0]).toBe(` ${line}`);
  }
});

test("no cut lets a part of a secret through", () => {
  const text = `x ${GITHUB} y\n${PRIVATE_KEY}\nz`;
  for (let cut = 0; cut <= text.length; cut += 7) {
    const masker = new Masker(true);
    expect((masker.slice(text, 0, cut) + masker.slice(text, cut, text.length)).replaceAll(MASK, "")).toBe("x  y\n\nz");
  }
});

test("every route masks and counts, a mask cannot be written back, and the setting turns it off", async () => {
  const { run, call, personTab, snapshot, settings } = openDock("bash", {
    files: { "api/.env": `A=${GITHUB}\nB=https://me:hunter2@example.org` },
  });
  const shown = `A=${MASK}\nB=https://me:${MASK}@example.org`;
  const result = await run("cat .env");
  expect(result).toMatchObject({ ...finished(shown), masked: 2 });
  expect(await call("terminal_read", { command_id: result.command_id, offset: 9 })).toMatchObject({
    text: `${shown.slice(2)}\n`,
  });

  const tab = personTab("read-run");
  await tab.run("cat .env");
  const hidden = { text: expect.stringContaining(shown), masked: 2 };
  expect([await call("terminal_read", { terminal: tab.id }), snapshot(tab.id)]).toMatchObject([hidden, hidden]);
  tab.type(`cat - ${GITHUB}\r`);
  expect(await call("terminal_run", { terminal: tab.id, command: "true" })).toMatchObject({
    message: expect.stringContaining(`cat - ${MASK}`),
  });
  expect(snapshot(tab.id)?.text).toContain(`Latest command: cat - ${MASK}`);

  expect(await run(`echo 'A=${MASK}' >.env`)).toMatchObject({
    status: "refused",
    message: matching(/destroy the real value/),
  });
  settings.set("terminal.maskSecrets", false);
  expect((await run("cat .env")).output).toContain(GITHUB);
});

test("a secret that a program puts in its own name is masked in the tab's label", async () => {
  const { call, personTab, snapshot, dock } = openDock("bash", {
    files: { "api/named.js": `process.title = "job ${GITHUB}"; console.log("up"); process.stdin.resume()` },
  });
  const tab = personTab("read");
  await tab.free();
  // The title is written over the arguments, so they have to be as long.
  tab.type(`node named.js ${"x".repeat(60)}\r`);
  await tab.sees(/\nup$/);
  expect(dock.state.tabs[0].label).toContain(GITHUB);
  for (const given of [
    await call("terminal_list"),
    await call("terminal_read", { terminal: tab.id }),
    snapshot(tab.id),
  ]) {
    expect(JSON.stringify(given)).toContain(`job ${MASK}`);
    expect(JSON.stringify(given)).not.toContain(GITHUB);
  }
});
