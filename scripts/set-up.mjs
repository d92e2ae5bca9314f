import { install } from "./steps.mjs";
import { installSystemPackages } from "./system-packages.mjs";

installSystemPackages();
install();
