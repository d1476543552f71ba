import "./worker-scope";
import "../module-worker";
