import { createHash } from "node:crypto";

/** One line of a generated .env file. */
export interface Variable {
  line: string;
  /** Absent if nothing on the line should be masked. */
  secret?: string;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

const SERVICES = words("STRIPE MAILGUN TWILIO PUSHER ALGOLIA MAPBOX SENTRY AZURE_STORAGE SUPABASE ACME BILLING S3");
const KEY_NAMES = words(`
  APP_KEY ENCRYPTION_KEY SECRET_KEY SECRET_KEY_BASE RAILS_MASTER_KEY JWT_SECRET NEXTAUTH_SECRET SESSION_SECRET
  AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN NONCE_SALT LOGGED_IN_KEY APP_KEYS API_TOKEN_SALT HASH_PEPPER GITHUB_PAT
  *_KEY *_API_KEY *_APIKEY *_SECRET *_TOKEN *_AUTH_TOKEN *_CLIENT_SECRET *_SIGNING_KEY *_PRIVATE_KEY *_LICENSE_KEY
  *_WEBHOOK_SECRET *_CREDENTIALS *_SERVICE_ROLE_KEY`);
const PASSWORD_NAMES = words("DB_PASSWORD PGPASSWORD MYSQL_PWD SMTP_PASS KEYSTORE_PASSPHRASE *_PASSWORD *_PASSWD");
const SUFFIXES = ["", "", "", "", "_PROD", "_STAGING", "_2", "_EU", "_READONLY"];
const PLAIN_WORDS = words("orange castle winter dragon silver garden rocket pepper monkey harbor violet tunnel");
const HARMLESS = words(`
  PORT=8080 NODE_ENV=production APP_URL=https://shop.example.org LOG_LEVEL=warning DB_HOST=db.internal
  PWD=/home/ada/shop OLDPWD=/home/ada SSH_AUTH_SOCK=/tmp/ssh-Xk29fjq0Lm/agent.4121 PATH=/usr/local/bin:/usr/bin
  TOKEN_TTL=86400000 MAX_TOKENS=128000 ACCESS_TOKEN_EXPIRY=15minutes TOKEN_URL=https://id.example.org/oauth2/token
  PASSWORD_MIN_LENGTH=12 PASSWORD_RESET_URL=/account/reset DB_PASSWORD_FILE=/run/secrets/db SECRET_NAME=shop-tls-v2
  SSL_KEY=/etc/ssl/private/shop.key JWT_PRIVATE_KEY=./keys/jwt.pem GOOGLE_APPLICATION_CREDENTIALS=~/keys/shop.json
  CACHE_KEY=shop-v2 CACHE_KEY_PREFIX=shop_cache PARTITION_KEY=customer_id API_KEY_HEADER=X-Api-Key KEYBOARD=dvorak
  AUTH_PROVIDER=keycloak KEYCLOAK_REALM=customers BYPASS_CACHE=enabled TOKENIZER=cl100k_base USE_API_KEY=false
  API_KEY=your-api-key-here SECRET_KEY=<secret> DB_PASSWORD=\${POSTGRES_PASSWORD} API_TOKEN=$OTHER_TOKEN APP_KEY=
  REDIS_PASSWORD=null STRIPE_API_KEY=sk_test_xxxxxxxx GIT_ASKPASS=/usr/bin/ksshaskpass GIT_AUTHOR_NAME=Lovelace
  PASSWORD_HASHER=argon2id TOKEN_STORAGE=database SECRET_BACKEND=aws-secrets-manager API_KEY_ROTATION=monthly
  COMMIT_SHA=# OAUTH_CLIENT_ID=# KMS_KEY_ID=# VAPID_PUBLIC_KEY=# RECAPTCHA_SITE_KEY=#`);

/** Makes .env files in the formats of common key generators. The same seed gives the same files. */
export class Samples {
  private drawn = 0;

  constructor(private readonly seed: number) {}

  file(): Variable[] {
    return Array.from({ length: 20 }, (_, index) => (index % 2 === 0 ? this.harmless() : this.secret()));
  }

  private bytes(length: number): Buffer {
    return createHash("shake256", { outputLength: length })
      .update(`${this.seed} ${this.drawn++}`)
      .digest();
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.bytes(4).readUInt32LE() % choices.length] as T;
  }

  private drawnFrom(alphabet: string, length: number): string {
    return [...this.bytes(length)].map((byte) => alphabet[byte % alphabet.length]).join("");
  }

  private key(): string {
    const lower = "abcdefghijklmnopqrstuvwxyz";
    const alphanumeric = `${lower}${lower.toUpperCase()}0123456789`;
    return this.pick([
      () => this.bytes(this.pick([16, 20, 32])).toString("hex"),
      () => this.bytes(this.pick([24, 30, 32, 64])).toString("base64"),
      () => `/${this.bytes(30).toString("base64").slice(1)}`,
      () => `base64:${this.bytes(32).toString("base64")}`,
      () => this.bytes(32).toString("base64url"),
      () =>
        this.bytes(16)
          .toString("hex")
          .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
      () => this.drawnFrom(alphanumeric, this.pick([20, 32, 40])),
      () => `django-insecure-${this.drawnFrom(`${lower}0123456789!@#$%^&*(-_=+)`, 50)}`,
      () => this.drawnFrom(`${alphanumeric}!@#$%^&*()-_[]{}<>~+=,.;:/?|`, this.pick([20, 32])),
    ])();
  }

  private password(): string {
    const word = (): string => this.pick(PLAIN_WORDS);
    return this.pick([
      () => this.key(),
      () => word() + word(),
      () => `${word()}-${word()}-${word()}`,
      () => `${word()}&${word()}${this.drawnFrom("0123456789", 2)}!`,
    ])();
  }

  private secret(): Variable {
    const isPassword = this.pick([true, false, false]);
    const stem = this.pick(isPassword ? PASSWORD_NAMES : KEY_NAMES).replace("*", this.pick(SERVICES));
    const secret = isPassword ? this.password() : this.key();
    const quote = this.pick(["", "", '"', "'"]);
    const line = `${this.pick(["", "", "", "export "])}${stem}${this.pick(SUFFIXES)}=${quote}${secret}${quote}`;
    return { line: line + this.pick(["", "", "", " # rotated in May"]), secret };
  }

  private harmless(): Variable {
    return { line: this.pick(HARMLESS).replace("#", this.bytes(20).toString("hex")) };
  }
}
