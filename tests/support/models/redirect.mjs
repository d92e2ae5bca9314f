// Loaded into the app with --import. The providers' own addresses then lead to the scripted server, and nothing leaves loopback.
const realFetch = globalThis.fetch;

globalThis.fetch = (address, options) => {
  const { host, hostname, pathname, search } = new URL(address);
  if (hostname === "127.0.0.1") return realFetch(address, options);
  const headers = new Headers(options?.headers);
  headers.set("x-meant-for", host);
  return realFetch(`${process.env.TANDEM_TEST_MODEL_SERVER}${pathname}${search}`, { ...options, headers });
};
