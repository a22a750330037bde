package io.distributary.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Random;

/** Valid messages that between them use every action, field and operator. */
final class MessageSamples {
  private static final String TEXT =
      """
      {'location':{@T,'key':{'id':7,'k':'a:b'}},'action':'put','entity':{'id':7,'p':12.30,'j':null,'s':'東京\\n'},'json_nulls':['j'],'v':1}
      {'action':'PATCH','entity':{'a':[1,{'b':true}]},'location':{'store':'ES','index':'i','id':7},'meta':{'by':'x'}}
      {'location':{@T,'key':{'id':true}},'action':'delete'}
      {'location':{@T},'action':'delete','entity':{'where':{}}}
      {'location':{@T},'action':'delete','entity':{'where':{'or':[{'eq':{'a':null},'ne':{'b':1}},{'not':{'like':{'c':'x%'}}}]}}}
      {'location':{@T},'action':'update','entity':{'set':{'a':1},'where':{'and':{'gt':{'a':1},'GTE':{'a':1},'lt':{'b':2},'lte':{'b':2}},'in':{'c':[1]},'between':{'d':[1,2]}}}}
      {'location':{@T},'action':'schema','entity':{'columns':[{'name':'id','type':'int','nullable':false},{'name':'a','type':'text'}],'key':['id']}}
      {'location':{'store':'es','index':'i'},'action':'schema','entity':{'mappings':{},'settings':{'a':1}}}
      {'location':{'store':'redis'},'action':'schema'}
      {'location':{@T},'action':'insert','entity':{'columns':['a','b'],'rows':[[1,2],[3,null]]}}
      {'location':{@T},'action':'replace','entity':{'columns':['a'],'rows':[['x']]},'ttl_ms':5}
      {'location':{@T},'action':'sql','entity':{'template':'delete from t where a = ?','params':[1]}}
      {'location':{@R,'db':1},'action':'set','entity':{'value':'v'},'ttl_ms':5000}
      {'location':{@R},'action':'hset','entity':{'fields':{'a':'1'}},'expire_at':1767225600000}
      {'location':{@R},'action':'hdel','entity':{'fields':['a']}}
      {'location':{@R},'action':'sadd','entity':{'members':['a',7],'replace':true},'ttl_ms':5000}
      {'location':{@R},'action':'srem','entity':{'members':['a']}}
      {'location':{@R},'action':'zadd','entity':{'members':{'a':1,'b':-2.5}},'expire_at':1767225600000}
      {'location':{@R},'action':'zrem','entity':{'members':['a','b']}}
      {'location':{@R},'action':'expire','expire_at':null}
      {'origin':{@O,'snapshot':3},'location':{@T},'action':'snapshot.begin','entity':{'generation':1,'partitions':2,'server':'s'}}
      {'origin':{@O,'snapshot':3},'location':{@T},'action':'snapshot.end'}
      {'origin':{@O,'ts':3},'location':{@T},'action':'heartbeat','entity':{'generation':1}}
      """;

  static final List<byte[]> ALL =
      TEXT.replace("@T", "'store':'mysql','db':'shop','table':'t'")
          .replace("@R", "'store':'redis','key':'k'")
          .replace("@O", "'dataset':'d','epoch':1,'seq':2")
          .replace('\'', '"')
          .lines()
          .map(line -> line.getBytes(UTF_8))
          .toList();

  private MessageSamples() {}

  static byte[] any(Random random) {
    return ALL.get(random.nextInt(ALL.size()));
  }
}
