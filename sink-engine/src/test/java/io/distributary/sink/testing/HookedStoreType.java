package io.distributary.sink.testing;

import io.distributary.sink.StoreSinkConnector;
import io.distributary.sink.store.RowAddressing;
import io.distributary.sink.store.Store;
import io.distributary.sink.store.StoreType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** A connector's real store, with hooks that run before the method of their name. */
final class HookedStoreType implements StoreType {
  private final StoreType real;
  private final Map<String, BiConsumer<Store, Object[]>> hooks;

  HookedStoreType(StoreSinkConnector connector, Map<String, BiConsumer<Store, Object[]>> hooks)
      throws ReflectiveOperationException {
    Field storeType = StoreSinkConnector.class.getDeclaredField("storeType");
    storeType.setAccessible(true);
    this.real = (StoreType) storeType.get(connector);
    this.hooks = hooks;
  }

  @Override
  public ConfigDef settings() {
    return real.settings();
  }

  @Override
  public Set<String> tableSettings() {
    return real.tableSettings();
  }

  @Override
  public RowAddressing addressing(AbstractConfig config) {
    return real.addressing(config);
  }

  @Override
  public Store open(AbstractConfig config) {
    Store store = real.open(config);
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Optional.ofNullable(hooks.get(method.getName()))
              .ifPresent(hook -> hook.accept(store, arguments));
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Store)
        Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
  }
}
