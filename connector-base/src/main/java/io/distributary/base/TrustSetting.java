package io.distributary.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/** The setting that names a private certificate authority. */
public final class TrustSetting {
  public static final String CA = "connection.ssl.ca";

  private static final String BEGIN = "-----BEGIN CERTIFICATE-----";
  private static final String END = "-----END CERTIFICATE-----";
  private static final Pattern BLOCK = Pattern.compile(BEGIN + "([^-]*)" + END);

  private TrustSetting() {}

  public static ConfigDef define(ConfigDef definition) {
    return definition.define(
        CA,
        ConfigDef.Type.STRING,
        "",
        Importance.MEDIUM,
        "The certificate authorities to trust for TLS: the path of a PEM file on the worker, or"
            + " the PEM text itself. Empty trusts those that the JVM does.");
  }

  public static boolean isGiven(AbstractConfig config) {
    String setting = config.getString(CA);
    return setting != null && !setting.isEmpty();
  }

  /** The key managers, if any, hold the client's own certificate. */
  public static SSLContext sslContext(AbstractConfig config, KeyManager... keys) {
    try {
      if (!isGiven(config) && keys.length == 0) {
        return SSLContext.getDefault();
      }
      String setting = config.getString(CA);
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(
          isGiven(config) ? authorities(setting.contains(BEGIN) ? setting : read(setting)) : null);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new SettingException(CA, "holds no valid certificate; give the authority's, as PEM");
    }
  }

  private static String read(String path) {
    try {
      return new String(Files.readAllBytes(Path.of(path)), UTF_8);
    } catch (IOException | InvalidPathException e) {
      throw new SettingException(CA, "is neither PEM text nor a file that the worker can read");
    }
  }

  private static KeyStore authorities(String pem) throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Matcher block = BLOCK.matcher(pem); block.find(); ) {
      // A properties file joins lines, so the line breaks are put back.
      String text = BEGIN + "\n" + block.group(1).replaceAll("\\s", "") + "\n" + END;
      Certificate certificate =
          CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(text.getBytes(UTF_8)));
      store.setCertificateEntry("authority-" + store.size(), certificate);
    }
    if (store.size() == 0) {
      throw new CertificateException("no certificate");
    }
    return store;
  }
}
