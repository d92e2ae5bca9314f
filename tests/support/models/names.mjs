// Loaded into the app with --import. Every host name then means loopback, and no name server is asked.
import dns from "node:dns";

const realLookup = dns.lookup;
dns.lookup = (_name, ...rest) => realLookup("127.0.0.1", ...rest);
