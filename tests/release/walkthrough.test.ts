import { test } from "vitest";
import { walkThrough } from "./walkthrough.ts";

test("the manual's walkthrough can be followed", () => walkThrough({ PORT: "0" }));
