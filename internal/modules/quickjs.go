package modules

import (
	"context"
	"errors"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"bobbin/shared/engine"
)

// script drives quickjs-wasi through its C interface, in which a value is a pointer.
type script struct {
	instance api.Module
	module   engine.Module
	// handler is what the script evaluated to, and write the function that it is given.
	handler, write, undefined uint64
	// scratch is eight bytes for arguments and lengths.
	scratch uint64
	// err is the first failure, after which no call is made.
	err error
}

type scriptKey struct{}

// addQuickJSImports offers one host function, write. The other hooks are never turned on.
func addQuickJSImports(ctx context.Context, runtime wazero.Runtime) error {
	env := runtime.NewHostModuleBuilder("env")
	for name, function := range map[string]any{
		"host_call": func(ctx context.Context, _, _, _, count, arguments uint32) uint32 {
			s := ctx.Value(scriptKey{}).(*script) //nolint:errcheck // No other module may import this.
			if text, ok := s.instance.Memory().ReadUint32Le(arguments); ok && count > 0 {
				_, _ = s.module.Stdout.Write(s.text(ctx, uint64(text)))
			}
			return uint32(s.call(ctx, "qjs_get_undefined"))
		},
		"host_get_timezone_offset": func(high int32, low uint32) int32 {
			_, offset := time.Unix(int64(high)<<32|int64(low), 0).Zone()
			return int32(offset)
		},
		"host_interrupt":         func() uint32 { return 0 },
		"host_promise_rejection": func(_, _, _ uint32) {},
		"host_module_normalize":  func(_, _ uint32) uint32 { return 0 },
		"host_module_load":       func(_, _ uint32) uint32 { return 0 },
	} {
		env.NewFunctionBuilder().WithFunc(function).Export(name)
	}
	_, err := env.Instantiate(ctx)
	return err
}

func startScript(ctx context.Context, runtime wazero.Runtime, quickJS wazero.CompiledModule, module engine.Module) (engine.Instance, error) {
	instance, err := runtime.InstantiateModule(ctx, quickJS, sealed().WithStartFunctions("_initialize"))
	if err != nil {
		return nil, failure(ctx, err)
	}
	s := &script{instance: instance, module: module}
	s.call(ctx, "qjs_init")
	s.call(ctx, "qjs_set_memory_limit", uint64(module.HeapBytes))
	s.call(ctx, "qjs_set_max_stack_size", uint64(module.StackBytes))
	s.scratch, s.undefined = s.call(ctx, "wasm_malloc", 8), s.call(ctx, "qjs_get_undefined")
	s.write = s.call(ctx, "qjs_new_host_function", s.put(ctx, []byte("write")), uint64(len("write")), 1)
	if s.err != nil {
		s.Close()
		return nil, s.err
	}
	return s, nil
}

func (s *script) Run(ctx context.Context, input []byte) (int, error) {
	ctx = context.WithValue(ctx, scriptKey{}, s)
	if source := []byte(s.module.Script); s.handler == 0 {
		s.handler = s.checked(ctx, s.call(ctx, "qjs_eval", s.put(ctx, source), uint64(len(source)), s.put(ctx, []byte("host")), 0))
	}
	bytes := s.put(ctx, input)
	text := s.checked(ctx, s.call(ctx, "qjs_new_string", bytes, uint64(len(input))))
	s.call(ctx, "wasm_free", bytes)
	s.instance.Memory().WriteUint64Le(uint32(s.scratch), s.write<<32|text)
	s.call(ctx, "qjs_free_value", s.checked(ctx, s.call(ctx, "qjs_call", s.handler, s.undefined, 2, s.scratch)))
	s.call(ctx, "qjs_free_value", text)
	for s.call(ctx, "qjs_is_job_pending") != 0 {
		if int32(s.call(ctx, "qjs_execute_pending_job")) < 0 {
			s.thrown(ctx)
		}
	}
	return 0, s.err
}

func (s *script) Close() { _ = s.instance.Close(context.Background()) }

func (s *script) call(ctx context.Context, name string, arguments ...uint64) uint64 {
	if s.err != nil {
		return 0
	}
	results, err := s.instance.ExportedFunction(name).Call(ctx, arguments...)
	if err != nil {
		s.err = failure(ctx, err)
	}
	if len(results) == 0 {
		return 0
	}
	return uint64(api.DecodeU32(results[0]))
}

// put copies data into the module, as a C string.
func (s *script) put(ctx context.Context, data []byte) uint64 {
	at, memory := s.call(ctx, "wasm_malloc", uint64(len(data)+1)), s.instance.Memory()
	if s.err == nil && (at == 0 || !memory.Write(uint32(at), data) || !memory.WriteByte(uint32(at)+uint32(len(data)), 0)) {
		s.err = errors.New("out of memory")
	}
	return at
}

// text is a copy of a value as a string.
func (s *script) text(ctx context.Context, value uint64) []byte {
	at, memory := s.call(ctx, "qjs_get_string_len", value, s.scratch), s.instance.Memory()
	if at == 0 {
		if s.err == nil {
			s.err = errors.New("out of memory")
		}
		return nil
	}
	defer s.call(ctx, "qjs_free_cstring", at)
	size, _ := memory.ReadUint32Le(uint32(s.scratch))
	view, _ := memory.Read(uint32(at), size)
	return append([]byte(nil), view...)
}

func (s *script) checked(ctx context.Context, value uint64) uint64 {
	if s.call(ctx, "qjs_is_exception", value) != 0 {
		s.thrown(ctx)
	}
	return value
}

func (s *script) thrown(ctx context.Context) {
	if text := s.text(ctx, s.call(ctx, "qjs_get_exception")); s.err == nil {
		s.err = errors.New(string(text))
	}
}
