package io.distributary.redis.client;

/** The first words of Redis's error replies. */
public final class RedisErrors {
  public static final String ASK = "ASK";
  static final String BUSY = "BUSY";
  static final String CLUSTERDOWN = "CLUSTERDOWN";
  static final String CROSSSLOT = "CROSSSLOT";
  static final String DENIED = "DENIED";
  public static final String ERR = "ERR";
  static final String LOADING = "LOADING";
  static final String MASTERDOWN = "MASTERDOWN";
  static final String MISCONF = "MISCONF";
  public static final String MOVED = "MOVED";
  static final String NOAUTH = "NOAUTH";
  public static final String NOPERM = "NOPERM";
  static final String NOREPLICAS = "NOREPLICAS";
  static final String NOSCRIPT = "NOSCRIPT";
  static final String OOM = "OOM";
  static final String READONLY = "READONLY";
  public static final String TRYAGAIN = "TRYAGAIN";
  static final String UNBLOCKED = "UNBLOCKED";
  static final String WRONGPASS = "WRONGPASS";
  public static final String WRONGTYPE = "WRONGTYPE";

  /** The sink's own name for the plain ERR with which Redis turns one more client away. */
  static final String MAXCLIENTS = "MAXCLIENTS";

  private RedisErrors() {}
}
