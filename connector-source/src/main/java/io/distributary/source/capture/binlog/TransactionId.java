package io.distributary.source.capture.binlog;

import org.jspecify.annotations.Nullable;

/**
 * A transaction in the binlog.
 *
 * @param gtid null on MySQL without GTIDs
 * @param xaCommit its number among the {@link XaCommits}, or 0 if it is none
 */
record TransactionId(BinlogPosition start, @Nullable Gtid gtid, long xaCommit) {}
