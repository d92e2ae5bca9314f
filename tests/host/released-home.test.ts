import { test } from "vitest";
import { openReleasedHome } from "./released-home.ts";

test("a home of the first release opens whole, and its conversation goes on", () => openReleasedHome());
