package io.distributary.redis;

import static redis.clients.jedis.Protocol.Command.ASKING;
import static redis.clients.jedis.Protocol.Command.CLUSTER;
import static redis.clients.jedis.Protocol.Command.EVALSHA;
import static redis.clients.jedis.Protocol.Command.EXEC;

import io.distributary.base.UnavailableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Pipelines commands to the primaries of a Cluster, and follows slots as they move. */
final class Router {
  private static final int MOST_REDIRECTIONS = 16;

  /** One command or one transaction, on one key: Redis runs all of it or redirects all of it. */
  record Errand(int slot, List<Command> commands) {
    static Errand of(byte[] key, List<Command> commands) {
      return new Errand(JedisClusterCRC16.getSlot(key), commands);
    }

    static Errand of(Command command) {
      return of(command.key(), List.of(command));
    }

    static Errand scripted(List<KeyChange.Guarded> onOneKey) {
      return of(onOneKey.get(0).key(), List.of(Script.call(0, onOneKey)));
    }
  }

  private final Dialer dialer;
  private final Map<HostAndPort, Link> links = new HashMap<>();
  private final List<HostAndPort> owners = new ArrayList<>();
  private Map<HostAndPort, List<Integer>> shards = Map.of();

  Router(Dialer dialer, Link entrance) {
    this.dialer = dialer;
    links.put(entrance.address(), entrance);
    learnFrom(entrance.address());
  }

  /** Each primary's slots, as last learnt. */
  Map<HostAndPort, List<Integer>> shards() {
    return shards;
  }

  void refresh() {
    learnFrom(owners.get(0));
  }

  Link link(HostAndPort node) {
    return links.computeIfAbsent(node, address -> dialer.node(address).link());
  }

  /** Runs commands on one key each, in any order. No reply is an error. */
  List<Object> call(List<Command> commands) {
    List<Object> replies = run(commands.stream().map(Errand::of).toList());
    for (int at = 0; at < replies.size(); at++) {
      Replies.checked(commands.get(at), replies.get(at));
    }
    return replies;
  }

  /**
   * Runs errands in any order, so those that write must each have a key of their own.
   *
   * @return each errand's last reply; the only error among them is WRONGTYPE
   */
  List<Object> run(List<Errand> errands) {
    List<Object> results = new ArrayList<>(Collections.nCopies(errands.size(), Replies.NIL));
    Map<Integer, HostAndPort> asked = new HashMap<>();
    List<Integer> due = IntStream.range(0, errands.size()).boxed().toList();
    for (int round = 0; !due.isEmpty(); round++) {
      if (round > MOST_REDIRECTIONS) {
        throw new UnavailableException("The nodes of the Cluster disagree on who has a slot");
      }
      // Twice redirected is usual. More means that the nodes have yet to hear the same news.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10L * (round - 2)));
      Map<HostAndPort, Pipeline> pipelines = new LinkedHashMap<>();
      for (int number : due) {
        Errand errand = errands.get(number);
        HostAndPort importer = asked.remove(number);
        pipelines
            .computeIfAbsent(importer == null ? owners.get(errand.slot()) : importer, Pipeline::new)
            .add(number, errand, importer != null);
      }
      pipelines.values().forEach(Pipeline::send);
      pipelines.values().forEach(pipeline -> pipeline.receive(results));
      due = new ArrayList<>();
      for (Pipeline pipeline : pipelines.values()) {
        due.addAll(followRedirections(pipeline, results, asked));
      }
    }
    return results;
  }

  private List<Integer> followRedirections(
      Pipeline pipeline, List<Object> results, Map<Integer, HostAndPort> asked) {
    List<Integer> again = new ArrayList<>();
    boolean moved = false;
    for (int number : pipeline.numbers) {
      Object result = results.get(number);
      if (isRedirection(result)) {
        again.add(number);
        moved |= Replies.code(result).equals("MOVED");
        if (result instanceof JedisAskDataException ask) {
          HostAndPort importer = ask.getTargetNode();
          asked.put(number, address(importer.getHost(), importer.getPort(), pipeline.node));
        }
      }
    }
    if (moved) {
      learnFrom(pipeline.node);
    }
    return again;
  }

  private static boolean isRedirection(Object reply) {
    return switch (Replies.code(reply)) {
      case "MOVED", "ASK", "TRYAGAIN" -> true;
      // A script has removed its key from a slot that is leaving. It starts again where that goes.
      case "ERR" -> Replies.errorMentions(reply, "non local key");
      default -> false;
    };
  }

  private void learnFrom(HostAndPort node) {
    HostAndPort[] found = new HostAndPort[Protocol.CLUSTER_HASHSLOTS];
    Set<HostAndPort> nodes = new HashSet<>();
    for (Object entry : Replies.list(link(node).call(new Command(CLUSTER, "SLOTS")))) {
      List<Object> range = Replies.list(entry);
      List<HostAndPort> primaryFirst = range.stream().skip(2).map(n -> address(n, node)).toList();
      Arrays.fill(found, number(range.get(0)), number(range.get(1)) + 1, primaryFirst.get(0));
      nodes.addAll(primaryFirst);
    }
    List<HostAndPort> learnt = Arrays.asList(found);
    if (learnt.contains(null)) {
      throw new UnavailableException("The Cluster has slots that no node serves");
    }
    dialer.know(nodes);
    if (!learnt.equals(owners)) {
      adopt(learnt);
    }
  }

  private void adopt(List<HostAndPort> learnt) {
    Map<HostAndPort, List<Integer>> slots = new LinkedHashMap<>();
    for (int slot = 0; slot < learnt.size(); slot++) {
      slots.computeIfAbsent(learnt.get(slot), owner -> new ArrayList<>()).add(slot);
    }
    // Going on would put an offset on the successor, behind data that only the old primary got.
    if (!slots.keySet().containsAll(shards.keySet())) {
      throw new UnavailableException("A primary of the Cluster has been replaced");
    }
    shards = slots;
    owners.clear();
    owners.addAll(learnt);
  }

  private static HostAndPort address(Object listed, HostAndPort speaker) {
    List<Object> parts = Replies.list(listed);
    String host = parts.get(0) == Replies.NIL ? "" : Replies.text(parts.get(0));
    return address(host, number(parts.get(1)), speaker);
  }

  /** A node that leaves out a host means the one at which it was reached. */
  private static HostAndPort address(String host, int port, HostAndPort speaker) {
    return new HostAndPort(host.isEmpty() ? speaker.getHost() : host, port);
  }

  private static int number(Object reply) {
    return ((Long) reply).intValue();
  }

  /** What one node gets in one round. */
  private final class Pipeline {
    final HostAndPort node;
    final List<Integer> numbers = new ArrayList<>();
    private final List<Command> commands = new ArrayList<>();
    private final List<Integer> ends = new ArrayList<>();
    private boolean scriptLoaded;

    Pipeline(HostAndPort node) {
      this.node = node;
    }

    void add(int number, Errand errand, boolean asking) {
      if (!scriptLoaded && errand.commands().get(0).name().equals(EVALSHA)) {
        commands.add(Script.LOAD);
        scriptLoaded = true;
      }
      if (asking) {
        commands.add(new Command(ASKING));
      }
      commands.addAll(errand.commands());
      numbers.add(number);
      ends.add(commands.size());
    }

    void send() {
      link(node).send(commands);
    }

    void receive(List<Object> results) {
      List<Object> replies = link(node).receive(commands.size());
      for (int errand = 0; errand < numbers.size(); errand++) {
        int at = errand == 0 ? 0 : ends.get(errand - 1);
        while (at < ends.get(errand) - 1 && !Replies.isError(replies.get(at))) {
          at++;
        }
        Object result = replies.get(at);
        Command command = commands.get(at);
        if (command.name().equals(EXEC) && result instanceof List<?>) {
          Replies.list(result).forEach(inner -> Replies.checked(command, inner));
        }
        boolean isAnswer =
            Replies.code(result).equals("WRONGTYPE") && !command.name().equals(EVALSHA);
        if (!isRedirection(result) && !isAnswer) {
          Replies.checked(command, result);
        }
        results.set(numbers.get(errand), result);
      }
    }
  }
}
