// Added to the package fmt in a solution's debug build. On SIGWINCH it prints every goroutine.

package fmt

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

func init() {
	questions := make(chan os.Signal, 1)
	signal.Notify(questions, syscall.SIGWINCH)
	go func() {
		text := make([]byte, 60000)
		for range questions {
			syscall.Write(2, text[:runtime.Stack(text, true)])
		}
	}()
}
