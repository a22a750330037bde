package io.distributary.source.capture.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.NativeSession;
import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.protocol.a.NativePacketPayload;
import com.mysql.cj.protocol.a.NativeProtocol;
import io.distributary.base.ConnectionSettings;
import io.distributary.base.SettingException;
import io.distributary.base.UnavailableException;
import io.distributary.jdbc.MySqlPool;
import io.distributary.jdbc.ServerInfo;
import io.distributary.jdbc.Sql;
import io.distributary.jdbc.SqlFailure;
import io.distributary.source.capture.PositionLostException;
import io.distributary.source.config.SourceConfig;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The stream of binlog events. It runs on a connection of the JDBC driver, so login, TLS and
 * timeouts are exactly those of the reads. JDBC has no call that sends COM_BINLOG_DUMP or reads its
 * endless reply, so this takes the driver's protocol classes. Events are streamed, so a huge one
 * can be passed over.
 */
final class DumpConnection extends InputStream {
  static final String UNREADABLE = "the binlog cannot be read from the saved position";

  private static final byte COM_BINLOG_DUMP = 0x12;
  private static final int EVENT_PACKET = 0;
  private static final int ERROR_PACKET = 0xFF;
  private static final int FIRST_REPLICA_ID = 1 << 30;

  /** The servers have one code for every failure to read a binlog. */
  private static final String TORN_FILE = "binlog truncated in the middle of event";

  private final MySqlPool pool;
  private final Socket socket;
  private final InputStream wire;
  private final byte[] packetHeader = new byte[4];
  private int leftInPacket;

  DumpConnection(SourceConfig config, ServerInfo server, BinlogPosition start)
      throws SQLException, IOException {
    this.pool = config.pool(1);
    try {
      Connection connection = pool.connection();
      server.requireBehind(connection);
      // The server's heartbeats keep an idle stream within the socket's timeout.
      long heartbeatNs = config.connection().timeout().dividedBy(4).toNanos();
      Sql.execute(
          connection,
          ("SET @master_binlog_checksum='NONE', @source_binlog_checksum='NONE', @mariadb_slave_capability=4,"
                  + " @master_heartbeat_period=%1$s, @source_heartbeat_period=%1$s, net_write_timeout=3600")
              .formatted(heartbeatNs));
      NativeProtocol protocol =
          ((NativeSession) connection.unwrap(MysqlConnection.class).getSession()).getProtocol();
      protocol.sendCommand(dumpCommand(start), true, 0);
      this.socket = protocol.getSocketConnection().getMysqlSocket();
      this.wire =
          new BufferedInputStream(protocol.getSocketConnection().getMysqlInput(), 64 * 1024);
    } catch (SQLException | IOException | UnavailableException e) {
      pool.close();
      throw e;
    } catch (CJException e) {
      pool.close();
      throw new IOException("the connection was cut", e);
    }
  }

  static UnavailableException outage(IOException e) {
    return new UnavailableException("Cannot read the binlog: " + e);
  }

  /** Waits for the next event, all of whose bytes the caller then reads or skips. */
  InputStream nextEvent() throws IOException {
    int marker = read();
    if (marker == EVENT_PACKET) {
      return this;
    }
    if (marker != ERROR_PACKET) {
      throw new EOFException("the server ended the stream");
    }
    int code = read() | read() << 8;
    String stateAndText = new String(readNBytes(leftInPacket), UTF_8);
    if (code == MysqlErrorNumbers.ER_SOURCE_FATAL_ERROR_READING_BINLOG) {
      if (stateAndText.contains(TORN_FILE)) {
        throw new TornFileException();
      }
      throw new PositionLostException(UNREADABLE);
    }
    SqlFailure failure =
        SqlFailure.of(
            new SQLException(stateAndText.substring(6), stateAndText.substring(1, 6), code));
    if (failure.isAccessDenied() || code == SqlFailure.LOGIN_DENIED) {
      throw new SettingException(
          ConnectionSettings.USER,
          "may not read the binlog; GRANT REPLICATION SLAVE ON *.* to this user");
    }
    throw new UnavailableException("Cannot read the binlog: " + failure.message());
  }

  @Override
  public int read() throws IOException {
    enterPacket();
    leftInPacket--;
    return unlessEnded(wire.read());
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    enterPacket();
    int count = unlessEnded(wire.read(into, offset, Math.min(length, leftInPacket)));
    leftInPacket -= count;
    return count;
  }

  /** Any thread may call it, to end a read. */
  @Override
  public void close() {
    try {
      // Closing a TLS socket reads from it first, which would block until the next heartbeat.
      socket.setSoTimeout(1);
    } catch (SocketException closedAlready) {
      // Nothing is left to wait for.
    }
    // Closing the pool aborts the connection that is in use.
    pool.close();
  }

  private void enterPacket() throws IOException {
    while (leftInPacket == 0) {
      if (wire.readNBytes(packetHeader, 0, packetHeader.length) < packetHeader.length) {
        throw new EOFException("the connection was cut");
      }
      leftInPacket =
          (packetHeader[0] & 0xFF) | (packetHeader[1] & 0xFF) << 8 | (packetHeader[2] & 0xFF) << 16;
    }
  }

  private static int unlessEnded(int result) throws EOFException {
    if (result < 0) {
      throw new EOFException("the connection was cut");
    }
    return result;
  }

  private static NativePacketPayload dumpCommand(BinlogPosition start) {
    byte[] file = start.file().getBytes(UTF_8);
    // A server drops the older of two replicas with one id.
    int replicaId = FIRST_REPLICA_ID + ThreadLocalRandom.current().nextInt(FIRST_REPLICA_ID);
    ByteBuffer command = ByteBuffer.allocate(11 + file.length).order(ByteOrder.LITTLE_ENDIAN);
    command
        .put(COM_BINLOG_DUMP)
        .putInt((int) start.offset())
        .putShort((short) 0)
        .putInt(replicaId)
        .put(file);
    NativePacketPayload payload = new NativePacketPayload(command.array());
    payload.setPosition(command.capacity());
    return payload;
  }
}
