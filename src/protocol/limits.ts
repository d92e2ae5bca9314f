/** The largest text file that the file tools and the artifact panel open. */
export const MAX_FILE_BYTES = 2 * 1024 * 1024;

/** How many open folders of the explorer are kept current. */
export const MAX_WATCHED_PATHS = 200;

export const MAX_MESSAGE_CHARS = 200_000;
export const MAX_QUEUED_MESSAGES = 20;
/** The largest socket message that the host accepts. */
export const MAX_SOCKET_MESSAGE_BYTES = 4 * 1024 * 1024;
/** A window or an MCP client this far behind is dropped. A window reconnects and starts from the present. */
export const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

export const MAX_COLUMNS = 1000;
export const MAX_ROWS = 500;
export const MIN_DOCK_HEIGHT_PX = 100;
/** As a reader counts them: a joined emoji is one. A longer name is cut. */
export const MAX_TAB_NAME_CHARS = 60;
/** In UTF-16 units, of which one such character can have many. A longer name is refused. */
export const MAX_TAB_NAME_UNITS = 1000;
export const MAX_LINKS_PER_LINE = 50;
/** The reason that the person gives with a denial. */
export const MAX_DENIAL_CHARS = 2000;
/** That an agent has asked for, in one conversation. */
export const MAX_WATCHES = 16;
/** The longest command that an agent may run, in UTF-8 bytes. */
export const MAX_COMMAND_BYTES = 100_000;
/** How many rows of a transcript a window gets at a time, and the most that it may ask for. */
export const PAGE_ROWS = 100;
export const MAX_PAGE_ROWS = 5000;
