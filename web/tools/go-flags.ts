/** The packages whose inner loops depend on inlining. */
const hot = ['github.com/klauspost/compress/...', 'encoding/binary', 'math/bits'];

/** Everywhere else, inlining costs 90 KB of download, mostly in tables that say what was inlined where. */
export const goFlags = ['-trimpath', '-buildvcs=false', '-gcflags=all=-l', ...hot.map((name) => `-gcflags=${name}=`)];
