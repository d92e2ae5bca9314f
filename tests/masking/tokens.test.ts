import fc from "fast-check";
import { expect, test } from "vitest";
import { MASK, Masker } from "../../src/access/masking/masker.ts";

const ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const drawn = (alphabet: string) => (length: number) =>
  fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length });
const digits = drawn("0123456789");
const hex = drawn("0123456789abcdef");
const base62 = drawn(ALPHANUMERIC);
const base64url = drawn(`${ALPHANUMERIC}-_`);
const oneOf = (words: string) => fc.constantFrom(...words.split(" "));
const joined = (...pieces: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...pieces.map((piece) => (typeof piece === "string" ? fc.constant(piece) : piece)))
    .map((all) => all.join(""));

/** Made-up tokens in each service's format. */
const FORMATS = {
  "1Password": base62(300).map((key) => `ops_${btoa(JSON.stringify({ email: "ada@example.org", key }))}`),
  Anthropic: joined("sk-ant-api03-", base64url(93), "AA"),
  "GitHub, classic": joined(oneOf("ghp_ gho_ ghu_ ghs_ ghr_"), base62(36)),
  "GitHub, fine-grained": joined("github_pat_", base62(22), "_", base62(59)),
  Linear: joined("lin_api_", base62(40)),
  npm: joined("npm_", base62(36)),
  "OpenAI, legacy": joined("sk-", base62(20), "T3BlbkFJ", base62(20)),
  "OpenAI, long": joined(oneOf("sk-proj- sk-svcacct- sk-admin-"), base64url(74), "T3BlbkFJ", base64url(74)),
  "OpenAI, short": joined(oneOf("sk-proj- sk-svcacct- sk-admin-"), base64url(58), "T3BlbkFJ", base64url(58)),
  SendGrid: joined("SG.", base64url(22), ".", base64url(43)),
  Shopify: joined(oneOf("shpat_ shpca_ shppa_ shpss_"), hex(32)),
  Slack: joined(oneOf("xoxb- xoxp- xoxo- xoxr- xoxa-2-"), digits(12), "-", digits(13), "-", base62(24)),
  "Slack, app": joined("xapp-1-A", digits(10), "-", digits(13), "-", hex(64)),
  "Slack, webhook": joined("https://hooks.slack.com/services/T", digits(8), "/B", digits(10), "/", base62(24)),
};
const SEEDED = { seed: 1, numRuns: 200 };
const mask = (text: string) => new Masker(true).text(text);

test.each(Object.entries(FORMATS))("a token of %s is masked whole, with no name to tell of it", (_service, tokens) => {
  const befores = fc.constantFrom("", "got ", '["', "a=", "file_", "%20");
  const afters = fc.constantFrom("", "\n", '"]', ". Next", "&b=1");
  fc.assert(
    fc.property(befores, tokens, afters, (before, token, after) => {
      expect(mask(before + token + after)).toBe(before + MASK + after);
    }),
    SEEDED,
  );
});

test("a token in the place of a user's name is masked whole", () => {
  fc.assert(
    fc.property(hex(40), (token) => {
      expect(mask(`git+https://${token}:x-oauth-basic@github.com/a/b`)).toBe(
        `git+https://${MASK}:${MASK}@github.com/a/b`,
      );
    }),
    SEEDED,
  );
});

test.each([
  "npm_package_devDependencies_typescript_eslint_parser=8",
  "highs_and_lows_of_the_last_twelve_months_by_region",
  "Bot tokens start with xoxb- and look like xoxb-yours.",
  "MSG.send SG.fields.first",
])("what only starts like a token stays: %s", (text) => {
  expect(mask(text)).toBe(text);
});
