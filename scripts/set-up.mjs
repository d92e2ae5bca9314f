import { installCondaPrograms } from "./conda-programs.mjs";
import { install } from "./steps.mjs";
import { installSystemPackages } from "./system-packages.mjs";

installSystemPackages();
installCondaPrograms();
install();
